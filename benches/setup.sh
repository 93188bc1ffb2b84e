# shellcheck shell=bash
# Sourced by the benchmarks that are scripts. Sets `rvm`, `java` and `javac`, and moves to a scratch folder.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
# shellcheck source=scripts/setup.sh
. "$here/../../scripts/setup.sh"

if [ -z "${RVM:-}" ]; then cargo build --locked --release; fi
# shellcheck disable=SC2034
rvm=$(realpath "${RVM:-$target/release/rvm}") java=$JAVA_HOME/bin/java javac=$JAVA_HOME/bin/javac
scratch=$target/tmp/bench-$(basename "$here")
mkdir -p "$scratch"
cd "$scratch"
