from csassist.models import Contact, Customer


def customer_at(email: str, name: str = "") -> Customer | None:
    """The customer with this address, made if there is none."""
    if not email:
        return None
    if known := Customer.objects.filter(contacts__value=email).order_by("pk").first():
        return known
    customer = Customer.objects.create(name=name[:300] or email)
    Contact.objects.create(customer=customer, kind=Contact.Kind.EMAIL, value=email)
    return customer
