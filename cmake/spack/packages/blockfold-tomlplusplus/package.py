"""toml++ for Spack 0.22, which has no recipe for it. Under its usual name this would hide that of 1.x."""

from spack.package import *  # noqa: F403

# ruff: noqa: F405


class BlockfoldTomlplusplus(CMakePackage):
    """A TOML parser for C++, in headers alone."""

    url = "https://github.com/marzer/tomlplusplus/archive/refs/tags/v3.4.0.tar.gz"
    version("3.4.0", sha256="8517f65938a4faae9ccf8ebb36631a38c1cadfb5efa85d9a72e15b9e97d25155")

    depends_on("cxx", type="build")
    depends_on("cmake@3.14:", type="build")
