"""A real nginx in front of a server."""

import subprocess
from contextlib import contextmanager

from tests.support.postgres import free_port
from tests.support.processes import is_listening, wait_for

CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    {folders}
    server {{ {listen} {location} }}
}}
"""
SELF_SIGNED = (
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=127.0.0.1"
    " -keyout key.pem -out certificate.pem"
)


@contextmanager
def proxying(program, folder, location, *, https):
    """Yields the proxy's address. With `https` it ends TLS, under a self-signed certificate."""
    nginx, port = program("nginx"), free_port()
    listen = f"listen 127.0.0.1:{port};"
    if https:
        command = [program("openssl"), *SELF_SIGNED.split()]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        listen = listen.replace(";", " ssl; ssl_certificate certificate.pem;")
        listen += " ssl_certificate_key key.pem;"
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    folders = " ".join(f"{kind}_temp_path {folder};" for kind in kinds)
    config = CONFIG.format(folders=folders, listen=listen, location=location)
    (folder / "nginx.conf").write_text(config)
    with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
        try:
            wait_for(lambda: is_listening(port))
            yield f"{'https' if https else 'http'}://127.0.0.1:{port}"
        finally:
            proxy.terminate()
