import threading
from contextlib import contextmanager


class Gate:
    """A WSGI application that passes requests on only while it is open. Closing waits for those under way."""

    def __init__(self, application):
        self.application, self.open, self.inside, self.changed = application, False, 0, threading.Condition()

    @contextmanager
    def opened(self):
        self.open = True
        yield
        with self.changed:
            self.open = False
            assert self.changed.wait_for(lambda: not self.inside, timeout=60)

    def __call__(self, environ, start_response):
        with self.changed:
            if not self.open:
                start_response("503 Service Unavailable", [])
                return []
            self.inside += 1
        try:
            return self.application(environ, start_response)
        finally:
            with self.changed:
                self.inside -= 1
                self.changed.notify()
