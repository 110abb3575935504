"""Builds raw mail byte by byte, so that tests can also write what no library would."""

USUAL_FIELDS = {"From": "Ann Lee <ann@example.com>", "To": "help@example.org", "Subject": "My card"}


def part(body="", **fields):
    """Underscores in a field's name become hyphens, and None leaves the field out."""
    header = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in fields.items() if value is not None)
    return f"{header}\r\n".encode() + (body if isinstance(body, bytes) else body.encode())


def mail(body="Where is my card?", **fields):
    return part(body, **(USUAL_FIELDS | fields))


def multipart(subtype, *parts, boundary="cut", build=mail, **fields):
    body = b"".join(f"--{boundary}\r\n".encode() + each + b"\r\n" for each in parts) + f"--{boundary}--".encode()
    return build(body, Content_Type=f'multipart/{subtype}; boundary="{boundary}"', **fields)
