#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "emulator/machine/device.hpp"
#include "emulator/runtime/streams.hpp"

namespace emulator {

/// What lies behind CUDA's runtime API: a program's kernels, and the streams that feed them to the device.
class Runtime {
 public:
  /// The PTX of one source file, which is read when it is first needed.
  struct Source {
    std::string_view text;
    std::optional<Module> module;
  };

  static constexpr Word default_shared_bytes = 48 * 1024;
  static constexpr Word most_shared_bytes = 227 * 1024;

  Device device;
  Streams streams;

  /// The host's code knows each kernel and variable by an address of its own.
  void add_symbol(const void* key, Source& source, std::string_view name);
  const Program& kernel(const void* key);
  Word variable(const void* key);

  void allow_shared_bytes(const void* key, Word bytes);
  void launch(const void* key, Launch shape, void** arguments, Streams::Handle stream);

  void copy(Word to, Word from, Word bytes, Streams::Handle stream);
  void fill(Word to, int value, Word bytes, Streams::Handle stream);
  void release(Word address);

 private:
  struct Symbol {
    Source* source;
    std::string_view name;
    std::optional<Program> program;
    Word allowed_shared_bytes = default_shared_bytes;
  };

  const Module& module_of(const Symbol& symbol);

  std::map<const void*, Symbol> symbols_;
};

/// The PTX in the fat binary that nvcc has put in an object, which must not be compressed.
std::string_view ptx_of(const void* wrapper);

}  // namespace emulator
