"""The Spack recipe. It builds a checkout: see spack.yaml."""

import os

from spack import spack_version_info
from spack.package import *  # noqa: F403

# ruff: noqa: F405


class Blockfold(CMakePackage, CudaPackage, ROCmPackage):
    """Fused reductions over Views, blocks and meshes of blocks, on Kokkos."""

    version("0.1.0")

    variant("highway", default=True, description="Build the SIMD folds")
    variant("mpi", default=True, description="Build the MPI component")
    variant("hdf5", default=True, description="Build the HDF5 component")
    variant("formats", default=True, when="+hdf5", description="Build the readers of other codes' files")
    variant("netcdf", default=True, when="+formats", description="Read classic netCDF, and CF coordinates")
    variant("apps", default=True, when="+formats", description="Build the PDE apps and the blockfold command")
    variant("kernels", default=False, when="+apps", description="Build the Poisson app, on Kokkos Kernels")
    variant("openmp", default=False, description="Use Kokkos's OpenMP backend")
    variant("sycl", default=False, description="Use Kokkos's SYCL backend, for Intel's GPUs")

    depends_on("cxx", type="build")
    if spack_version_info >= (1,):
        # Spack 1.x must be told of each compiler, and CMake finds HDF5 with one for C.
        depends_on("c", type="build", when="+hdf5")
    depends_on("cmake@3.25:", type="build")
    # Earlier releases install no CMake package.
    depends_on("highway@1.0.4:", when="+highway")
    depends_on("mpi", when="+mpi")
    depends_on("hdf5@1.10.3: +mpi", when="+hdf5 +mpi")
    depends_on("hdf5@1.10.3: ~mpi", when="+hdf5 ~mpi")
    depends_on("kokkos-kernels@4.5:", when="+kernels")
    depends_on("kokkos-kernels +openmp", when="+kernels +openmp")
    depends_on("zlib-api", when="+formats")
    depends_on("netcdf-c@4.8: +shared +mpi", when="+netcdf +mpi")
    depends_on("netcdf-c@4.8: +shared ~mpi", when="+netcdf ~mpi")
    with when("+apps"):
        depends_on("fmt")
        for headers in ("cli11", "nlohmann-json", "tomlplusplus"):
            depends_on(headers, type="build")
    depends_on("googletest +gmock", type="test")
    depends_on("mpfr", type="test")

    depends_on("kokkos@4.5:")
    depends_on("kokkos +openmp", when="+openmp")
    depends_on("kokkos ~cuda", when="~cuda")
    depends_on("kokkos ~rocm", when="~rocm")
    depends_on("kokkos +sycl", when="+sycl")
    depends_on("kokkos ~sycl", when="~sycl")
    depends_on("kokkos +wrapper", when="+cuda %gcc")
    # Kokkos 4 refuses to configure for CUDA without lambdas, which its recipe leaves off.
    depends_on("kokkos +cuda_lambda", when="+cuda ^kokkos@:4")
    for architecture in CudaPackage.cuda_arch_values:
        cuda = f"+cuda cuda_arch={architecture}"
        depends_on(f"kokkos {cuda}", when=cuda)
        depends_on(f"kokkos-kernels {cuda}", when=f"+kernels {cuda}")
    for architecture in ROCmPackage.amdgpu_targets:
        depends_on(f"kokkos +rocm amdgpu_target={architecture}", when=f"+rocm amdgpu_target={architecture}")
    conflicts("+cuda", when="+rocm")
    conflicts("+sycl", when="+cuda")
    conflicts("+sycl", when="+rocm")
    requires("%oneapi", when="+sycl", msg="SYCL needs Intel's icpx, as in %oneapi")
    conflicts("+cuda", when="cuda_arch=none", msg="name the GPU, as in cuda_arch=90")
    conflicts("+rocm", when="amdgpu_target=none", msg="name the GPU, as in amdgpu_target=gfx90a")

    def compiler_arguments(self) -> list:
        """With CUDA, Kokkos's own package redirects the files that use it to nvcc."""
        if self.spec.satisfies("+rocm"):
            return [self.define("CMAKE_CXX_COMPILER", self.spec["hip"].hipcc)]
        return []

    def cmake_args(self) -> list:
        return [
            *self.compiler_arguments(),
            *(self.define_from_variant(f"BLOCKFOLD_WITH_{n.upper()}", n) for n in ("highway", "mpi", "hdf5")),
            self.define("BLOCKFOLD_WITH_KOKKOS_KERNELS", self.spec.satisfies("+kernels")),
            # Spack's liblzf has no CMake package.
            self.define("BLOCKFOLD_WITH_LZF", False),
            self.define("BLOCKFOLD_WITH_NETCDF", self.spec.satisfies("+netcdf")),
            self.define("BLOCKFOLD_BUILD_FORMATS", self.spec.satisfies("+formats")),
            self.define("BLOCKFOLD_BUILD_APPS", self.spec.satisfies("+apps")),
            self.define("BLOCKFOLD_BUILD_COMMAND", self.spec.satisfies("+apps")),
            self.define("BLOCKFOLD_BUILD_TESTS", self.run_tests),
            self.define("Kokkos_ROOT", self.spec["kokkos"].prefix),
        ]

    def check(self) -> None:
        """The tests that need neither Python nor a launcher."""
        with working_dir(self.build_directory):
            ctest("--output-on-failure", "--label-regex", "library|gpu")

    def test_example(self) -> None:
        """build and run the first example against the installed package"""
        run_cmake = which("cmake", required=True)
        source = os.path.join(self.prefix.share, "blockfold", "example")
        run_cmake(
            "-S", source, "-B", "example", f"-Dblockfold_ROOT={self.prefix}", *self.compiler_arguments()
        )
        run_cmake("--build", "example")
        check_outputs(["mass 196608"], Executable("example/diagnostics")(output=str))
