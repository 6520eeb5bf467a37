import os
import threading

from signseek_engine.tracking.native_log import suppress_native_log

TIMEOUT_SECONDS = 60


def test_overlapping_network_loads_restore_standard_error(capfd):
    """The first thread to redirect descriptor 2 is also the first to finish."""
    second_entered = threading.Event()
    first_exited = threading.Event()

    def load_second_network():
        with suppress_native_log():
            second_entered.set()
            first_exited.wait(TIMEOUT_SECONDS)
            os.write(2, b"native log\n")

    thread = threading.Thread(target=load_second_network)
    with suppress_native_log():
        thread.start()
        assert second_entered.wait(TIMEOUT_SECONDS)
    first_exited.set()
    thread.join()
    os.write(2, b"later message\n")
    assert capfd.readouterr().err == "later message\n"
