// This is compiled as C++17.

#include <blockfold/blockfold.hpp>  // error: blockfold needs C++20
#include <blockfold/diagnostics.hpp>
#include <blockfold/formats.hpp>
#include <blockfold/hdf5.hpp>
#include <blockfold/mpi.hpp>
