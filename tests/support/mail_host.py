"""Postfix and Dovecot on loopback, with TLS, and XOAUTH2 checked against an OAuth server.

Postfix hands all mail for example.com and acme.com to Dovecot, and can send none elsewhere: it
has no SMTP client among its services. Neither reads or changes the system's own mail set-up.
"""

import os
import pwd
import shutil
import ssl
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
import trustme
from imapclient import IMAPClient

from tests.support.programs import Process, free_port, listens, need

_PASSWORD = "only-for-the-test"  # Sayso is never given it.
_QUEUES = ("incoming", "active", "deferred", "bounce", "defer", "trace", "corrupt", "flush", "hold")

_DOVECOT = """
base_dir = {root}/run
state_dir = {root}/run
log_path = /dev/stderr
protocols = imap lmtp
listen = 127.0.0.1
ssl = required
ssl_cert = <{root}/server.pem
ssl_key = <{root}/server.pem
auth_mechanisms = xoauth2 plain
auth_failure_delay = 0
first_valid_uid = 1
mail_location = maildir:~/Maildir
mail_fsync = never
passdb {{
  driver = oauth2
  mechanisms = xoauth2
  args = {root}/oauth2.conf
}}
passdb {{
  driver = static
  mechanisms = plain
  args = password={password}
}}
userdb {{
  driver = static
  args = uid=nobody gid=nogroup home={root}/mail/%u allow_all_users=yes
}}
namespace inbox {{
  inbox = yes
  mailbox Sent {{
    special_use = \\Sent
    auto = create
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = 0
  }}
  inet_listener imaps {{
    port = {imap_port}
  }}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service auth {{
  unix_listener {root}/queue/private/auth {{
    mode = 0666
  }}
}}
service lmtp {{
  unix_listener {root}/queue/private/dovecot {{
    mode = 0666
  }}
}}
"""
_POSTFIX = """
compatibility_level = 3.6
queue_directory = {root}/queue
data_directory = {root}/data
maillog_file = /dev/stdout
myhostname = mail.example.com
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
mydestination =
alias_maps =
virtual_mailbox_domains = example.com acme.com
virtual_transport = lmtp:unix:private/dovecot
default_transport = error:No mail leaves this test
relay_transport = $default_transport
smtpd_peername_lookup = no
smtpd_error_sleep_time = 0
in_flow_delay = 0
smtpd_tls_security_level = encrypt
smtpd_tls_chain_files = {root}/server.pem
smtpd_sasl_auth_enable = yes
smtpd_sasl_type = dovecot
smtpd_sasl_path = private/auth
smtpd_sender_login_maps = inline:{{ dana@example.com=dana@example.com }}
smtpd_sender_restrictions = reject_sender_login_mismatch
smtpd_relay_restrictions = reject_unauth_destination
smtpd_client_restrictions = permit_sasl_authenticated, reject
"""
_POSTFIX_SERVICES = """
127.0.0.1:{smtp_port} inet n - n - - smtpd
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
tlsmgr unix - - n 1000? 1 tlsmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
proxymap unix - - n - - proxymap
anvil unix - - n - 1 anvil
scache unix - - n - 1 scache
error unix - - n - - error
retry unix - - n - - error
lmtp unix - - n - - lmtp
postlog unix-dgram n - n - 1 postlogd
"""


class MailHost:
    def __init__(self, provider):
        dovecot = need("dovecot", "dovecot-imapd", also_in=["/usr/sbin"])
        need("lmtp", "dovecot-lmtpd", also_in=["/usr/lib/dovecot"])
        postfix = need("master", "postfix", also_in=["/usr/lib/postfix/sbin"])
        if os.geteuid() != 0:
            pytest.skip("Postfix starts only as root.")
        # Not under pytest's own folder or TMPDIR, which the servers' users may be unable to enter.
        self.root = root = Path(tempfile.mkdtemp(prefix="sayso-mail-", dir="/tmp"))
        self.authority, self._running = root / "authority.pem", []
        self.imap_port = free_port()
        self.smtp_port = free_port()
        try:
            self._write_files(provider)
            self._start([dovecot, "-F", "-c", root / "dovecot.conf"], self.imap_port)
            self._start([postfix, "-c", root, "-s"], self.smtp_port)
        except BaseException:
            self.close()  # Or a server that did start would go on running, as root.
            raise

    def servers(self):
        return {
            "smtp": {"host": "127.0.0.1", "port": self.smtp_port, "security": "starttls"},
            "imap": {"host": "127.0.0.1", "port": self.imap_port, "security": "tls"},
        }

    @contextmanager
    def mail_program(self, address):
        trust = ssl.create_default_context(cafile=self.authority)
        with IMAPClient("127.0.0.1", self.imap_port, ssl_context=trust, timeout=60) as client:
            client.login(address, _PASSWORD)
            yield client

    def mails_of(self, address, folder="INBOX"):
        with self.mail_program(address) as client:
            client.select_folder(folder, readonly=True)
            return [each[b"RFC822"] for each in client.fetch(client.search(), "RFC822").values()]

    def close(self):
        for server in reversed(self._running):
            server.stop()
            print(server.output)  # noqa: T201  Shown if the test fails.
        shutil.rmtree(self.root, ignore_errors=True)

    def _start(self, command, port):
        log = self.root / f"{port}.log"
        server = Process(
            command,
            log,
            ready=lambda _: listens(port),
            start_new_session=True,  # Each ends its children by signalling its own process group.
            env=os.environ | {"DOVECOT_HOSTDOMAIN": "mail.example.com"},  # Or it would ask the DNS.
        )
        self._running.append(server)
        server.start()

    def _write_files(self, provider):
        root, authority = self.root, trustme.CA()
        authority.cert_pem.write_to_path(self.authority)
        issued = authority.issue_cert("127.0.0.1")
        issued.private_key_and_cert_chain_pem.write_to_path(root / "server.pem")
        owners = {f"queue/{name}": "postfix" for name in (*_QUEUES, "private", "public")}
        for folder, owner in (owners | {"data": "postfix", "mail": "nobody"}).items():
            (root / folder).mkdir(parents=True)
            os.chown(root / folder, pwd.getpwnam(owner).pw_uid, -1)
        (root / "queue/pid").mkdir()
        files = {
            "dovecot.conf": _DOVECOT,
            "oauth2.conf": "tokeninfo_url = {oauth}/tokeninfo?access_token=\n",
            "main.cf": _POSTFIX,
            "master.cf": _POSTFIX_SERVICES,
        }
        values = vars(self) | {"oauth": provider.url, "password": _PASSWORD}
        for name, text in files.items():
            (root / name).write_text(text.format(**values))
            os.utime(root / name, (0, 0))  # Postfix waits while a file has only just been written.
        for path in (root, root / "queue", *(root / name for name in files)):
            path.chmod(0o755)  # For the servers' users, whatever the umask.
