#include "emulator/runtime/runtime.hpp"

#include <cstring>
#include <string>

namespace emulator {
namespace {

template <class T>
T field(const void* record, int offset) {
  T value{};
  std::memcpy(static_cast<void*>(&value), static_cast<const char*>(record) + offset, sizeof value);
  return value;
}

}  // namespace

std::string_view ptx_of(const void* wrapper) {
  // After a header with their total size come entries, each with its kind and the sizes of its two parts.
  constexpr std::uint16_t ptx_kind = 1;
  const char* const binary = field<const char*>(wrapper, 8);
  const char* entry = binary + field<std::uint16_t>(binary, 6);
  for (const char* const end = entry + field<Word>(binary, 8); entry < end;) {
    const std::string_view payload(entry + field<std::uint32_t>(entry, 4), field<Word>(entry, 8));
    if (field<std::uint16_t>(entry, 0) == ptx_kind) return payload.substr(0, payload.find('\0'));
    entry = std::to_address(payload.end());
  }
  return {};
}

void Runtime::add_symbol(const void* key, Source& source, std::string_view name) {
  symbols_.insert({key, {&source, name, {}}});
}

const Module& Runtime::module_of(const Symbol& symbol) {
  if (!symbol.source->module) symbol.source->module.emplace(symbol.source->text, device.allocations);
  return *symbol.source->module;
}

const Program& Runtime::kernel(const void* key) {
  Symbol& symbol = symbols_.at(key);
  if (!symbol.program) symbol.program = assemble(module_of(symbol), symbol.name);
  return *symbol.program;
}

Word Runtime::variable(const void* key) {
  const Symbol& symbol = symbols_.at(key);
  return module_of(symbol).global_addresses.at(symbol.name);
}

void Runtime::allow_shared_bytes(const void* key, Word bytes) {
  if (bytes > most_shared_bytes) throw Fault("a kernel asks for more shared memory than the device has");
  symbols_.at(key).allowed_shared_bytes = bytes;
}

void Runtime::launch(const void* key, Launch shape, void** arguments, Streams::Handle stream) {
  const Program& program = kernel(key);
  const auto [x, y, z] = shape.grid;
  if (shape.threads() == 0 || shape.threads() > program.most_threads || shape.block[2] > 64 ||
      x * y * z == 0 || y > 65'535 || z > 65'535 ||
      shape.dynamic_shared_bytes > symbols_.at(key).allowed_shared_bytes) {
    throw Fault("a launch of " + std::to_string(x * y * z) + " blocks, each with " +
                std::to_string(shape.threads()) + " threads and " +
                std::to_string(shape.dynamic_shared_bytes) +
                " bytes of shared memory, is beyond the limits of " + std::string(program.name));
  }
  // In Kokkos's own reductions, idle lanes race to read a value that they never use.
  shape.finds_races = program.name.find("14ParallelReduceI") == std::string_view::npos;
  shape.arguments.resize(program.argument_bytes);
  for (const auto [offset, bytes] : program.arguments)
    std::memcpy(&shape.arguments[offset], *arguments++, bytes);
  streams.submit(stream, [this, &program, queued = std::move(shape)] { device.run(program, queued); });
}

void Runtime::copy(Word to, Word from, Word bytes, Streams::Handle stream) {
  if (bytes == 0) return;
  const Allocations& memory = device.allocations;
  // Ordinary memory of the host is read, or written, before the call returns.
  if (memory.find(from) == nullptr) {
    const std::byte* const source = memory.for_copy(from, bytes);
    streams.submit(stream, [=, &memory, staged = std::vector(source, source + bytes)] {
      std::memcpy(memory.for_copy(to, bytes), staged.data(), bytes);
    });
  } else {
    streams.submit(stream, [=, &memory] {
      std::memmove(memory.for_copy(to, bytes), memory.for_copy(from, bytes), bytes);
    });
  }
  if (memory.find(to) == nullptr) streams.wait(stream);
}

void Runtime::fill(Word to, int value, Word bytes, Streams::Handle stream) {
  if (bytes == 0) return;
  streams.submit(stream, [=, this] { std::memset(device.allocations.for_copy(to, bytes), value, bytes); });
}

void Runtime::release(Word address) {
  if (address != 0) streams.submit(Streams::all, [=, this] { device.allocations.release(address); });
}

}  // namespace emulator
