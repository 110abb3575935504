import re
import subprocess
import sys
from pathlib import Path

from benchmarks.scratch_site import scratch_site

CHECKOUT = Path(__file__).parents[1]


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", *arguments, "--quiet", "--no-deps", "--no-index"], check=True)


def test_an_installed_wheel_serves_pages_with_their_static_files(tmp_path):
    installed = tmp_path / "installed"
    pip("wheel", "--no-build-isolation", "--wheel-dir", tmp_path, CHECKOUT)
    pip("install", "--target", installed, *tmp_path.glob("*.whl"))
    where = "import workers; from django.conf import settings; print(workers.__file__, settings.ASSETS, sep='\\n')"

    with scratch_site(program=[str(installed / "bin" / "csassist")], PYTHONPATH=str(installed)) as site:
        places = site.run("shell", "--no-imports", "--command", where).splitlines()
        site.start()
        page = site.http.get("/sign-in/").raise_for_status().text
        linked = re.findall(r'"/static/([^"]+)"', page)
        static = CHECKOUT / "static"
        files = {file.relative_to(static).as_posix(): file.read_bytes() for file in static.rglob("*.*")}
        served = {name: site.http.get(f"/static/{name}").content for name in files}

    assert [Path(place).is_relative_to(installed) for place in places] == [True, True]
    assert "css/base.css" in linked
    assert served == files
