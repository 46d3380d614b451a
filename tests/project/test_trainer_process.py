import subprocess
from unittest.mock import patch

import pytest

from dreamlabel.serving.trainer_client import TrainerClient

NEW_GROUP = 0x200  # the flag of CreateProcess that also turns Ctrl-C off


def test_on_windows_the_trainer_starts_out_of_the_consoles_process_group(tmp_path, monkeypatch):
    monkeypatch.setattr(subprocess, "CREATE_NEW_PROCESS_GROUP", NEW_GROUP, raising=False)
    with patch.object(subprocess, "Popen", side_effect=OSError) as popen, pytest.raises(OSError):
        TrainerClient(tmp_path)
    assert popen.call_args.kwargs["creationflags"] & NEW_GROUP
