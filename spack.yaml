# `spack -e . install` builds this checkout. For a GPU add `+cuda cuda_arch=90`, `+rocm amdgpu_target=gfx90a` or
# `+sycl %oneapi`.
# Spack 0.22 has no recipe for Kokkos 4.5 or later, so there Kokkos and Kokkos Kernels must be externals.
spack:
  specs:
  - blockfold +kernels
  - googletest
  packages:
    blockfold:
      variants: +openmp
  repos:
  - cmake/spack
  develop:
    blockfold:
      spec: blockfold@=0.2.0
      path: .
  concretizer:
    unify: true
  view: true
