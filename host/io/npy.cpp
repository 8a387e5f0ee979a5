// Version 1.0 of NumPy's format, as numpy.lib.format describes it.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <fstream>

#include "cavity/errors.hpp"
#include "cavity/files.hpp"
#include "cavity/reconstruct.hpp"

namespace cavity {

void write_npy(const std::filesystem::path& file, const Posteriors& posteriors) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::string_view magic("\x93NUMPY\x01\x00", 8);
  std::string header = fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({},), }}",
                                   fmt::join(posteriors.shape, ", "));
  // With its two bytes of length and its newline, the header ends at a multiple of 64 bytes.
  header.append(63 - (magic.size() + 2 + header.size()) % 64, ' ');
  header += '\n';
  replace_file(file, [&](const std::filesystem::path& draft) {
    std::ofstream out(draft, std::ios::binary);
    out << magic << static_cast<char>(header.size() % 256) << static_cast<char>(header.size() / 256)
        << header;
    out.write(reinterpret_cast<const char*>(posteriors.values.data()),
              static_cast<std::streamsize>(posteriors.values.size() * sizeof(float)));
    out.close();
    if (out.fail()) throw Error(fmt::format("could not write {}", file.string()));
  });
}

}  // namespace cavity
