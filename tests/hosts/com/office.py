"""The test's end of the relay: it owns the applications and answers each COM call."""

import contextlib
import pickle
import socket
import threading
from pathlib import Path

from office_mcp.ooxml.formats import app_of
from tests.hosts.com.applications import COLLECTIONS, Application, windows_path
from tests.hosts.com.object_model import PUT, ComRefusal, require_valid
from tests.hosts.officejs.batches import NotModelled, OfficeRefusal, has
from tests.support.small_edits import eventually

E_FAIL, UNKNOWN_NAME, DISCONNECTED = 0x80004005, 0x80020006, 0x80010108
PLAIN = (str, int, float, bool, tuple, type(None))


class Crash(Exception):
    """Raise this from `before_call` to end the application's process in the middle of that call."""


class ComOffice:
    def __init__(self, windows):
        self._windows = windows
        self._handles = []
        self._relay = None
        self._registered = None
        self.users = {app: Application(app) for app in ("excel", "word", "powerpoint")}
        self._user_handles = {app: self._handle(app, application) for app, application in self.users.items()}
        self.users["project"] = None
        self._user_handles["project"] = self._handle("project", None)
        self.lookups = 0
        """How many names of members clients have asked for, up to the last quiet moment."""
        self._reset()

    def _reset(self):
        self.running = set()
        self.started = []
        """The instances that a client asked for."""
        self.calls, self.gaps = [], []
        self.locales = set()
        self.before_call = lambda label: None
        """Called with labels such as `Range.Value2=`. It may block, or raise ComRefusal or Crash."""
        self.is_busy = lambda: False

    @property
    def project(self):
        """Project's one instance. It is made on first use, since its object model is in ../shared."""
        if self.users["project"] is None:
            from tests.hosts.com.project.application import Application as ProjectApplication

            self.users["project"] = ProjectApplication()
            self._handles[self._user_handles["project"]["handle"]] = "project", self.users["project"]
        return self.users["project"]

    def start_project(self):
        """The user starts Project."""
        self.project.reset()
        self.project.Visible = True
        self.running.add("project")
        self.ready()
        return self.project

    def open(self, path):
        """The user opens a document."""
        if (app := app_of(path)) == "project" and app not in self.running:
            self.start_project()
        self.running.add(app)
        document = self.users[app].open(path)
        self.ready()
        return document

    def ready(self):
        if self._relay is None or self._relay.poll() is not None:
            self._start_relay()
        eventually(lambda: self._registered == self.running or self._relay.poll() is not None, 120)
        assert self._relay.poll() is None, self._windows.said(self._relay)

    def end_test(self):
        gaps = self.gaps
        if self.users["project"]:
            self.project.reset()
            self.project.has_quit = True
        for application in (self.users[app] for app in COLLECTIONS):
            for document in list(application.documents):
                document.Close()
            application.UndoRecord.names.clear()
        del self._handles[len(self.users) :]
        self._reset()
        if gaps:
            raise AssertionError(f"The COM stand-in broke: {gaps!r}") from gaps[0]

    def _start_relay(self):
        listener, self._registered = socket.create_server(("127.0.0.1", 0)), None
        listener.settimeout(120)
        self._relay = self._windows.start(
            windows_path(Path(__file__).with_name("relay.py")), str(listener.getsockname()[1])
        )
        with listener:
            link = listener.accept()[0]
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        threading.Thread(target=self._serve, args=(link,), daemon=True).start()

    def _serve(self, link):
        with link, link.makefile("rb") as questions, contextlib.suppress(Crash, EOFError, OSError):
            while True:
                verb, *details = pickle.load(questions)
                link.sendall(pickle.dumps(getattr(self, f"_on_{verb}")(*details)))
        self._registered = None
        self._relay.wait(60)

    def _handle(self, app, value):
        # A chart's workbook belongs to Excel, wherever it was reached from.
        self._handles.append((getattr(value, "com_app", app), value))
        return {"handle": len(self._handles) - 1}

    def _on_running(self):
        # The relay may be about to revoke what it registered, so `ready` must wait for its next report.
        self._registered = None
        return {app: self._user_handles[app] for app in set(self.running)}

    def _on_registered(self, apps, lookups):
        self._registered, self.lookups = apps, lookups

    def _on_busy(self):
        return self.is_busy()

    def _on_start(self, app):
        if app == "project":
            if app not in self.running:
                self.project.reset()
                self.running.add(app)
            return self._user_handles[app]
        # PowerPoint only ever has one instance (Microsoft KB 222783).
        if app == "powerpoint" and app in self.running:
            return self._user_handles[app]
        self.started.append(application := Application(app))
        return self._handle(app, application)

    def _on_invoke(self, handle, member, locale, kind, arguments):
        app, target = self._handles[handle]
        com_type = getattr(target, "com_type", type(target).__name__)
        label = f"{com_type}.{member}" + "=" * (kind == PUT)
        values = [self._handles[each["handle"]][1] if isinstance(each, dict) else each for each in arguments]
        if app == "project" and self.project.has_quit:
            return "error", (DISCONNECTED, "The object has disconnected from its clients.")
        try:
            require_valid(app, com_type, member, kind, values)
            if not has(target, member):
                raise NotModelled(f"the stand-in lacks {label}")
            self.calls.append(label)
            self.locales.add(locale)
            Application.caller_locale = locale
            self.before_call(label)
            if kind == PUT and len(values) > 1:
                # A property that takes arguments, such as Chart.HasAxis, is set by a method of its own.
                result = getattr(target, f"put_{member}")
            else:
                result = setattr(target, member, *values) if kind == PUT else getattr(target, member)
            is_method = callable(result)
            result = result(*values) if is_method else result
            if app == "project":
                self.project.after_call(target, label, is_method)
                self.running -= {app} if self.project.has_quit else set()
            return "value", result if isinstance(result, PLAIN) or hasattr(result, "isoformat") else self._handle(
                app, result
            )
        except (ComRefusal, OfficeRefusal) as refusal:
            return "error", (getattr(refusal, "hresult", E_FAIL), str(refusal))
        except Crash:
            raise
        except Exception as gap:
            self.gaps.append(gap)
            return "error", (UNKNOWN_NAME, repr(gap))
