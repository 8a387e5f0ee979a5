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
END
# With CMake's default generator, which the manual's readers get.
cmake -S project -B built -DCMAKE_PREFIX_PATH="$work/cavity" -DCMAKE_CXX_COMPILER="$2"
cmake --build built
built/main | grep 'mean degree 8\.3[45]'
built/own_rule
cavity/bin/cavity graph generate ksat --arity 3 --alpha 1 --n 20 --to model.uai
built/snippets

PKG_CONFIG_PATH=$(dirname "$(find cavity -name cavity.pc)"):${PKG_CONFIG_PATH:-}
export PKG_CONFIG_PATH
read -ra flags < <(pkg-config --cflags --libs cavity)
"$2" -std=c++20 project/main.cpp "${flags[@]}" -o plain
