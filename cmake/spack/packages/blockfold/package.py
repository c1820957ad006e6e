"""The Spack recipe. It builds a checkout: see spack.yaml."""

from spack import spack_version_info
from spack.package import *  # noqa: F403

# ruff: noqa: F405

SPACK_1 = spack_version_info >= (1,)
# In Spack 1.x each language has its own compiler.
CXX_IS = "%cxx=" if SPACK_1 else "%"


class Blockfold(CMakePackage, CudaPackage, ROCmPackage):
    """Fused reductions over Views, blocks and meshes of blocks, on Kokkos."""

    test_requires_compiler = True

    version("0.2.0")

    variant("highway", default=True, description="Build the SIMD folds")
    variant("mpi", default=True, description="Build the MPI component")
    variant("hdf5", default=True, description="Build the HDF5 component")
    variant("formats", default=True, when="+hdf5", description="Build the readers of other codes' files")
    variant("netcdf", default=True, when="+formats", description="Read classic netCDF, and CF coordinates")
    variant("command", default=True, when="+formats", description="Build the blockfold command")
    variant("apps", default=True, when="+hdf5", description="Build the PDE apps")
    variant("plot", default=True, when="+apps +command", description="Give blockfold-plot its Python")
    variant("kernels", default=False, when="+apps", description="Build the Poisson app, on Kokkos Kernels")
    variant("openmp", default=False, description="Use Kokkos's OpenMP backend")
    variant("sycl", default=False, description="Use Kokkos's SYCL backend, for Intel's GPUs")

    depends_on("cxx", type="build")
    if SPACK_1:
        # CMake finds HDF5 with a compiler for C.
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
    depends_on("netcdf-c@4.8: +shared", when="+netcdf")
    depends_on("netcdf-c ~mpi", when="+netcdf ~mpi")
    for programs in ("+apps", "+command"):
        depends_on("fmt@9:", when=programs)
        depends_on("cli11@2.1:", type="build", when=programs)
        depends_on("tomlplusplus" if SPACK_1 else "blockfold-tomlplusplus", type="build", when=programs)
    depends_on("nlohmann-json", type="build", when="+command")
    with when("+plot"):
        depends_on("python@3.10:", type=("build", "run"))
        for imported in ("py-h5py@3:", "py-matplotlib@3.6:", "py-numpy"):
            depends_on(imported, type="run")
    depends_on("googletest +gmock", type="test")
    depends_on("mpfr", type="test")

    depends_on("kokkos@4.5:")
    depends_on("kokkos +openmp", when="+openmp")
    depends_on("kokkos ~cuda", when="~cuda")
    depends_on("kokkos ~rocm", when="~rocm")
    depends_on("kokkos +sycl", when="+sycl")
    depends_on("kokkos ~sycl", when="~sycl")
    # nvcc has C++20 from CUDA 12.
    depends_on("cuda@12:", when="+cuda")
    # By default Kokkos has neither way to reach nvcc, and then refuses to install. The first is preferred.
    if SPACK_1:
        requires("^kokkos +wrapper", "^kokkos +cmake_lang", when="+cuda %cxx=gcc")
        depends_on("cmake@3.25.2:", type="build", when="+cuda ^kokkos +cmake_lang")
    else:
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
    requires(f"{CXX_IS}oneapi", when="+sycl", msg="SYCL needs Intel's icpx, as in %oneapi")
    conflicts("+cuda", when="cuda_arch=none", msg="name the GPU, as in cuda_arch=90")
    conflicts("+rocm", when="amdgpu_target=none", msg="name the GPU, as in amdgpu_target=gfx90a")

    @property
    def has_device_language(self) -> bool:
        """Whether Kokkos was built with CUDA or HIP as a CMake language."""
        return any(self.spec["kokkos"].satisfies(f"+cmake_lang +{backend}") for backend in ("cuda", "rocm"))

    def compiler_arguments(self) -> list:
        """The compilers that Kokkos's recipe chooses. With +wrapper, Kokkos itself sends files to nvcc."""
        spec = self.spec
        if not self.has_device_language:
            return [self.define("CMAKE_CXX_COMPILER", spec["hip"].hipcc)] if spec.satisfies("+rocm") else []
        if spec.satisfies("+cuda"):
            language, compiler = "CUDA", spec["cuda"].prefix.bin.nvcc
        else:
            language, compiler = "HIP", spec["llvm-amdgpu"].prefix.bin.join("amdclang++")
        if spec.satisfies(f"{CXX_IS}clang"):
            compiler = self.compiler.cxx
        return [self.define(f"CMAKE_{language}_COMPILER", compiler)]

    def cmake_args(self) -> list:
        arguments = [
            *self.compiler_arguments(),
            *(self.define_from_variant(f"BLOCKFOLD_WITH_{n.upper()}", n) for n in ("highway", "mpi", "hdf5")),
            self.define("BLOCKFOLD_WITH_KOKKOS_KERNELS", self.spec.satisfies("+kernels")),
            # Spack's liblzf has no CMake package.
            self.define("BLOCKFOLD_WITH_LZF", False),
            self.define("BLOCKFOLD_WITH_NETCDF", self.spec.satisfies("+netcdf")),
            self.define("BLOCKFOLD_BUILD_FORMATS", self.spec.satisfies("+formats")),
            self.define("BLOCKFOLD_BUILD_APPS", self.spec.satisfies("+apps")),
            self.define("BLOCKFOLD_BUILD_COMMAND", self.spec.satisfies("+command")),
            self.define("BLOCKFOLD_BUILD_TESTS", self.run_tests),
            self.define("Kokkos_ROOT", self.spec["kokkos"].prefix),
        ]
        if self.spec.satisfies("+plot"):
            arguments.append(self.define("BLOCKFOLD_PYTHON", self.spec["python"].command.path))
        return arguments

    def check(self) -> None:
        """The tests that need neither Python nor a launcher."""
        with working_dir(self.build_directory):
            ctest("--output-on-failure", "--label-regex", "library|gpu")

    def test_example(self) -> None:
        """build and run the first example against the installed package"""
        if self.has_device_language:
            raise SkipTest("the example's project has only C++, and this Kokkos needs CUDA or HIP")
        # A test's PATH has no build dependencies.
        run_cmake = Executable(self.spec["cmake"].prefix.bin.cmake)
        compiler = self.compiler_arguments() or [self.define("CMAKE_CXX_COMPILER", self.compiler.cxx)]
        source = self.prefix.share.blockfold.example
        run_cmake("-S", source, "-B", "example", self.define("blockfold_ROOT", self.prefix), *compiler)
        run_cmake("--build", "example")
        check_outputs(["mass 196608"], Executable("example/diagnostics")(output=str))

    def test_programs(self) -> None:
        """run the heat app, and read and plot its snapshot"""
        if not self.spec.satisfies("+apps +command"):
            raise SkipTest("this needs +apps +command")
        deck = self.prefix.share.blockfold.inputs.join("heat3d.toml")
        heat, command, plot = (
            Executable(self.prefix.bin.join(name))
            for name in ("blockfold-heat", "blockfold", "blockfold-plot")
        )
        heat(deck, "--set", "time.steps=2")
        snapshot = find("output", "*.h5")[0]
        check_outputs(["temperature"], command("stats", snapshot, output=str))
        if self.spec.satisfies("+plot"):
            plot("slice", snapshot, "temperature", "-o", "slice.png")
