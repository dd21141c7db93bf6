import pytest

from tests.transforms.scrub.plain import scrubbed


@pytest.mark.parametrize("address", ["ann@corp.com", "A.Lee+x@Mail.Uni-X.AC.UK", "josé@corp.com.py", "12345@163.com"])
@pytest.mark.parametrize(
    "line",
    ["<{}>", "Ask {}.", "mailto:{}?x", '"a\\n{}"', '"\\u003c{}"', "作者{}。", "--{}--", "?to=%20{}", "@author {}"],
)
def test_an_email_address_goes(line, address):
    assert scrubbed(line.format(address)) == line.format("user@example.com")


@pytest.mark.parametrize("address", ["ann@corp.com", "ann@corp.de"])
@pytest.mark.parametrize(
    "line", ["keys/{}.pem", "users/{}/a.py", "contact = {}", "ADMIN={}", "ann ({})", "\\e[1;32m{}"]
)
def test_an_address_goes_from_a_path_and_from_a_setting(line, address):
    assert scrubbed(line.format(address)) == line.format("user@example.com")


@pytest.mark.parametrize(
    "text",
    [
        "@app.route('/')\n@functools.cache\n@org.junit.Test",
        "icon@2x.png logo@3x.jpg getty@tty1.service",
        "a@b.T + q@k.mT + x@self.weight + self.w@x.in + x@w.to(device)",
        "mean = A@prior.mu + noise",
        "def step(gain, state):\n    return gain@state.se",
        "def f(design, fit):\n    print(design@fit.co)",
        "this@Outer.name",
        "react@18.2.0 pkg@2.0.dev",
        "git@github.com:a/b.git ssh://deploy@corp.com/a",
        "ann@example.com bob@mail.example.org root@localhost",
        "aes128-gcm@openssh.com",
        '"%s@corp.com" "$name@corp.com" f"{name}@corp.com"',
    ],
)
def test_what_is_not_an_email_address_stays(text):
    assert scrubbed(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Try 81.2.69.160.", "Try IPV4."),
        ("81.2.69.160-81.2.69.170", "IPV4-IPV4"),
        ("/dev/tcp/81.2.69.160/4444", "/dev/tcp/IPV4/4444"),
        ('serverIp = "23.21.50.15"', 'serverIp = "IPV4"'),
        ("http://5.9.1.7/ root@5.9.1.7 5.9.1.7:8080", "http://IPV4/ root@IPV4 IPV4:8080"),
        ('"a\\n81.2.69.160"', '"a\\nIPV4"'),
        ("\\e[38;5;82m81.2.69.160\\e[0m", "\\e[38;5;82mIPV4\\e[0m"),
        ("hosts = [\n  '5.9.1.7',\n  '5.9.1.8',\n]", "hosts = [\n  'IPV4',\n  'IPV4',\n]"),
        ("Hosts/81.2.69.160/backup-81.2.69.161.sql", "Hosts/IPV4/backup-IPV4.sql"),
        ("allow 5.9.1.7; cidr: 5.9.1.8/32", "allow IPV4; cidr: IPV4/32"),
        ("81.2.69.160 a 81.2.69.161, 81.2.69.162", "IPV4 a IPV4, IPV4"),
        ("[2a02:6b8:0:1::1]:53", "[IPV6]:53"),
        ("2601:645:8002:a500:986f:1db8:c836:bd65", "IPV6"),
    ],
)
def test_a_public_ip_address_goes(text, expected):
    assert scrubbed(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "127.0.0.1 10.1.2.3 192.168.1.200 172.16.99.1 169.254.1.1 224.0.0.251 255.255.255.0 0.0.0.0 8.8.8.8",
        "::1 fe80::1ff:fe23:4567 2001:db8:85a3::7334 fd12:2309:1::fae7 81.2.69.0/24",
        'AssemblyVersion("4.0.100.1") v4.0.100.1 Chrome/120.0.99.71 opencv-python==4.5.5.64 libfoo-4.2.100.7',
        "org.acme.ui:widgets:118.44.75.210 tool-91.40.77.102.zip 88.61.200.45-beta",
        '"driver": "31.0.101.115", <Pin Is="6.2.140.9"/>',
        "### [93.41.177.62] - 2024-05-01",
        '<path d="M3 9l2.5 1.1c.4 61.72.93.84 2-1z"/>',
        "d: 'm1.5 2.25 81.62.93.74 3.5-1.25'",
        "JLS 15.12.2.7, [27.7.1.1], section 4.2.1.100",
        "2.5.29.100 1.2.840.113549.1.1 1.3.6.1.4.1.42.2",
        "81.2.69.260 081.2.69.160 81.2.69.160b",
        "rows[2000::2] 2020:10:12 2020:10:12:08:30",
    ],
)
def test_what_is_not_a_public_ip_address_stays(text):
    assert scrubbed(text) == text
