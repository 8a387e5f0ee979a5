#!/usr/bin/env bash
# Packs the build, and compiles the manual's C++ against the archive in a project outside the tree.
# Usage: install.sh BUILD-FOLDER COMPILER
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cpack --config "$1/CPackConfig.cmake" -B packed -D CPACK_PACKAGE_FILE_NAME=cavity
tar xf packed/cavity.tar.gz
cavity/bin/cavity theory xorsat --arity 3 | grep 0.818469

# shellcheck disable=SC2016
block() { sed -n '/^```'"$1"'$/,/^```$/{/^```/d;p}' "$root/$2"; }
mkdir project
cp "$root"/examples/{diluted_core.hpp,own_rule.cpp} project
block cpp docs/tutorial.md >project/main.cpp
{
  printf '#include <cavity/cavity.hpp>\n#include <iostream>\nvoid readme() {\n'
  block cpp README.md | grep -v '#include'
  echo '} int main() {'
  block cpp docs/library.md
  echo '}'
} >project/snippets.cpp
block cmake docs/own-rule.md >project/CMakeLists.txt
cat >>project/CMakeLists.txt <<'END'
find_package(cavity 0.1 REQUIRED)
foreach(name main snippets)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE cavity::cavity)
endforeach()
add_executable(edited edited.cpp)
target_link_libraries(edited PRIVATE cavity::cavity)
cavity_add_rule(edited thinned.hpp)
END
echo 'constexpr float kept = 0.5F;' >project/share.hpp
cat >project/thinned.hpp <<'END'
#include "cavity/extend/rule.hpp"
#include "share.hpp"
struct Thinned {
  template <class Inputs>
  CAVITY_INLINE auto next(float, Inputs& inputs) const { return inputs[0] * typename Inputs::Float(kept); }
};
namespace cavity::rules { using thinned = extend::Scalar<Thinned>; }
END
cat >project/edited.cpp <<'END'
#include <iostream>
#include "cavity/cavity.hpp"
#include "cavity/extend/model.hpp"
#include "thinned.hpp"
int main() {
  using namespace cavity;
  const Model model = extend::make_model(rules::thinned{}, Thinned{}, {.name = "thinned"});
  const RunOptions run{.notice = [](const std::string& line) { std::cout << line << '\n'; },
                       .checkpoint = std::make_shared<Checkpoint>("kept")};
  std::cout << reconstruct(with(model, {{"control", 1}}), Children{2}, {.depth = 2, .run = run}).psi->value;
}
END
# With CMake's default generator, which the manual's readers get.
cmake -S project -B built -DCMAKE_PREFIX_PATH="$work/cavity" -DCMAKE_CXX_COMPILER="$2"
cmake --build built -j 2
built/main | grep 'mean degree 8\.3[45]'
built/own_rule
# A checkpoint notices an edit to a rule, even in a header that the rule includes.
[[ $(built/edited) == 0.25 && $(built/edited) == 0.25 ]]
sed -i s/0.5F/0.25F/ project/share.hpp
cmake --build built -j 2 --target edited
[[ $(built/edited) == *"another build of the rule thinned"*0.0625 ]]
cavity/bin/cavity graph generate ksat --arity 3 --alpha 1 --n 20 --to model.uai
built/snippets

PKG_CONFIG_PATH=$(dirname "$(find cavity -name cavity.pc)"):${PKG_CONFIG_PATH:-}
export PKG_CONFIG_PATH
read -ra flags < <(pkg-config --cflags --libs cavity)
"$2" -std=c++20 project/main.cpp "${flags[@]}" -o plain
