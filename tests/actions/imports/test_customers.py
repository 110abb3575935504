from datetime import date

from django.utils import timezone

from csassist.models import Case, Contact, Customer


def make_stranger(value, kind="email"):
    stranger = Customer.objects.create(name="Ann")
    stranger.contacts.create(kind=kind, value=value)
    Case.objects.create(customer=stranger, opened_at=timezone.now(), updated_at=timezone.now())
    return stranger


def test_a_customer_is_updated_but_for_absent_columns(load):
    load("customers", "customer_id,name,churned_on,plan,city,pet", "007,Ann,2026-03-24,gold,Oslo,cat")
    load("customers", "customer_id,plan,pet", "007,basic,")

    stored = Customer.objects.values_list("name", "churned_on", "attributes").get()
    assert stored == ("Ann", date(2026, 3, 24), {"plan": "basic", "city": "Oslo"})


def test_an_empty_leaving_date_brings_a_customer_back(load):
    load("customers", "customer_id,churned_on", "1,2026-03-24")
    load("customers", "customer_id,churned_on", "1,")

    assert Customer.objects.get().churned_on is None


def test_contacts_are_stored_as_intake_looks_them_up(load, settings):
    settings.PHONE_REGION = "GB"

    summary = load("customers", "customer_id,email,phone", "1,Ann <Ann@Example.com>,020 7946 0958", "2,none,")

    assert set(Contact.objects.values_list("value", flat=True)) == {"ann@example.com", "+442079460958"}
    assert "no email could be read: 1, from row 3" in str(summary)


def test_a_customer_known_only_from_mail_is_taken_over(load):
    stranger = make_stranger("ann@example.com")

    load("customers", "customer_id,email", "007,ANN@example.com")

    assert Customer.objects.values_list("pk", "external_id", "name").get() == (stranger.pk, "007", "Ann")


def test_a_customer_known_from_both_mail_and_events_becomes_one(load):
    make_stranger("ann@example.com")
    load("events", "customer_id,time,event_type", "007,2026-03-24,login")

    load("customers", "customer_id,email", "007,ann@example.com")

    customer = Customer.objects.get()
    assert (customer.name, customer.cases.count(), customer.events.count()) == ("Ann", 1, 1)


def test_a_number_that_a_household_shares_takes_nobody_over(load):
    make_stranger("+442079460958", "phone")

    load("customers", "customer_id,phone", "1,+442079460958", "2,+442079460958")

    assert Customer.objects.count() == 3
