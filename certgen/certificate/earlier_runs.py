"""What a user's earlier runs have established, so that unchanged work is not done again. Trusted.

Each record lies in the user's own cache, under a digest of all that the result depends on. The
digest is taken of what certgen has derived, never of what a certificate says about itself.
"""

import shutil
from pathlib import Path

from certgen.certificate import audit
from certgen.certificate.manifest import this_generator
from certgen.certificate.sources import Sources
from certgen.contract.model import Claim
from certgen.toolchain.coq import FLAGS, Coq
from certgen.user_cache import Entry


def acceptance(text: str, coq: Coq, libraries: list[str]) -> Entry:
    """Exists if Coq has accepted the claim whose four files are `text`, and the audit passed."""
    installation = coq.command, _identity(coq.command[0]), coq.fingerprint()
    return Entry("accepted", text, libraries, installation, FLAGS, audit.ALLOWED_LINES)


def search_record(sources: Sources, name: str, claim: Claim) -> Entry:
    """What a long search found for a claim, in the form that a certificate stores."""
    which = name, claim.text, sorted(claim.instance.items())
    return Entry("found", this_generator(), _identity("cc"), sources, which)


def _identity(program: str) -> tuple[str, int, int]:
    file = Path(shutil.which(program) or program).resolve()
    return str(file), file.stat().st_size, file.stat().st_mtime_ns
