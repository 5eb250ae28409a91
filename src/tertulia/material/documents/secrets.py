"""Files that hold secrets, known by their name or by what is in them."""

import re
from pathlib import Path

_FOLDERS = {".ssh", ".gnupg", ".aws", ".azure", ".kube", ".secrets", ".password-store"}
_NAME = re.compile(
    r"""
    \.env(?:rc|[._~-].*)? | .*\.env(?:\.(?:local|prod\w*|dev\w*|bak|old))?
    | \.dev\.vars | \.flaskenv | id_(?:rsa|dsa|ecdsa|ed25519)[\w-]*
    | .*\.(?:key|pem|p8|p12|pfx|ppk|jks|keystore|kdbx|keytab|ovpn|secrets?|tfvars(?:\.json)?)
    | .*\.tfstate(?:\.backup)? | .*kubeconfig | wp-config\.php | \.\w+_history
    | [._]netrc | \.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials|dockercfg|s3cfg|boto|my\.cnf)
    | (?:.*[._-])?(?:secrets?|credentials?|passwords?|api[_-]?keys?|service[_-]?account)
      (?:[._-][\w.-]*)?\.(?:json|ya?ml|toml|ini|cfg|conf|properties|csv|txt|xml)
    | \.?(?:secrets?|credentials?|passwords?|token) | (?:auth|keys|token)\.json
    """,
    re.I | re.X,
)
# A private key with its body, or a token whose form names the service that issued it.
_CONTENT = re.compile(
    r"""
    -----BEGIN[ A-Z0-9]{0,30}\ PRIVATE\ KEY(?:\ BLOCK)?-----[\s\S]{0,300}?[A-Za-z0-9+/]{40}
    | PuTTY-User-Key-File-\d:\ \w | AGE-SECRET-KEY-1[A-Z0-9]{50}
    | \b(?: A[KS]IA(?![A-Z0-9]{9}EXAMPLE)[A-Z0-9]{16}\b
      | gh[pousr]_[A-Za-z0-9]{36} | github_pat_\w{60} | glpat-[\w-]{20} | hf_[A-Za-z]{34}\b
      | sk-(?:ant|proj|or)-[\w-]{40} | sk-[A-Za-z0-9]{32} | [sr]k_live_[A-Za-z0-9]{20}
      | xox[abps]-\d{8}[\w-]{16} | AIza[\w-]{35} )
    """,
    re.X | re.A,
)


def is_secret_path(path: Path, is_folder: bool) -> bool:
    if is_folder:
        return path.name in _FOLDERS
    in_docker = path.parts[-2:] == (".docker", "config.json")
    return in_docker or path.parent.name in _FOLDERS or bool(_NAME.fullmatch(path.name))


def holds_secret(text: str) -> bool:
    return _CONTENT.search(text) is not None
