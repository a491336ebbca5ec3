#!/usr/bin/env bash
# Runs Ferrule on a GPU host that has no Java, Rust or network.
set -euo pipefail

usage() {
  cat >&2 <<'END'
usage: run COMMAND LOG_FOLDER [-Dname=value...] [ARGUMENT...]

  tests     the JVM tests; arguments select packages, classes or Class#method
  soak      the long-running tests, with the same selectors
  examples  the example programs; arguments select them by name
  starter   the Maven starter's fat jar, with NVRTC out of reach
  doctor    the doctor's report; arguments go to the doctor
  bench     the benchmarks; arguments go to them

       run java [ARGUMENT...]   the kit's own JVM
END
  exit 2
}

KIT=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
JAVA=$KIT/runtime/bin/java
export KIT JAVA
jars=("$KIT"/lib/ferrule-[0-9]*.jar "$KIT"/lib/ferrule-sim-*.jar)

unpack_runtime() {
  cmp -s "$KIT/runtime.txt" "$KIT/runtime/runtime.txt" && return
  rm -rf "$KIT/runtime"
  tar --extract --xz --no-same-owner --file "$KIT/runtime.tar.xz" --directory "$KIT"
  # The class archive that every JDK comes with. It would be a third of the kit.
  "$JAVA" -Xshare:dump >/dev/null
  cp "$KIT/runtime.txt" "$KIT/runtime/"
}

# Arguments: seconds, the log's name, a command.
logged() {
  local seconds=$1 log=$logs/$2.log
  shift 2
  timeout --verbose --kill-after=5 "$seconds" "$@" 2>&1 | tee "$log" || return
  if grep -qE 'WARNING in native method|WARNING: JNI|Warning: Calling other JNI functions' "$log"; then
    echo "FAILED: -Xcheck:jni printed a warning" | tee -a "$log"
    return 1
  fi
}

# Arguments: the log's name, a tag expression, seconds for each class, selectors.
run_tests() {
  local name=$1 tags=$2 seconds=$3
  shift 3
  # The agent records which API functions the tests call.
  local calls=$logs/$name-api-calls.txt
  rm -f "$calls"
  logged $((seconds * 5)) "$name" "$JAVA" -ea -XX:+UseSerialGC -Dferrule.test.gpu=true "-Dferrule.test.tags=$tags" \
    "-Dferrule.test.timeout=$seconds" "-Dferrule.test.echo=$KIT/libferrule_echo.so" \
    "-Dferrule.test.jar=${jars[0]}" "-Dferrule.test.simJar=${jars[1]}" "-javaagent:$KIT/lib/ferrule-tests.jar=$calls" \
    "${options[@]}" ferrule.harness.ForkingRunner "$logs/$name" "$@"
}

run_examples() {
  local names=("$@") failed=()
  ((${#names[@]})) || mapfile -t names <"$KIT/examples.txt"
  for name in "${names[@]}"; do
    echo "== $name"
    logged 60 "example-$name" "$JAVA" -Xcheck:jni "${options[@]}" "ferrule.examples.$name" || failed+=("$name")
  done
  echo "$((${#names[@]} - ${#failed[@]})) passed, ${#failed[@]} failed${failed:+: ${failed[*]}}"
  ((${#failed[@]} == 0))
}

# A library that a setting names is looked for nowhere else.
run_starter() {
  xz --decompress --keep --force "$KIT/starter.jar.xz"
  logged 60 starter "$JAVA" -Xcheck:jni "${settings[@]}" "-Dferrule.nvrtc=$KIT/no-nvrtc" -Dferrule.cache.mib=0 \
    -jar "$KIT/starter.jar"
  grep -qFf "$KIT/starter.txt" "$logs/starter.log" || { echo "FAILED: expected $(<"$KIT/starter.txt")" && false; }
}

case ${1:-} in
  java) unpack_runtime && exec "$JAVA" "${@:2}" ;;
  tests | soak | examples | starter | doctor | bench) [[ ${2:--} != -* ]] || usage ;;
  *) usage ;;
esac
command=$1
mkdir -p "$2"
logs=$(cd "$2" && pwd)
shift 2
settings=()
while [[ ${1:-} == -[DX]* ]]; do
  settings+=("$1")
  shift
done
options=(--enable-native-access=ALL-UNNAMED -cp "$KIT/lib/*" "-Dferrule.cache.dir=$KIT/programs" "${settings[@]}")
unpack_runtime
# Crash reports and the examples' pictures land in the working folder.
[[ $command == doctor ]] || cd "$logs"

case $command in
  tests) run_tests tests '!host & !soak' 120 "$@" ;;
  # One at a time, since a soak may fill the device.
  soak) options=(-Dferrule.test.jobs=1 "${options[@]}") && run_tests soak 'soak & !host' 540 "$@" ;;
  examples) run_examples "$@" ;;
  starter) run_starter ;;
  doctor) logged 60 "doctor${1:+-${1##*[-/]}}" "$JAVA" -Xcheck:jni "${settings[@]}" -jar "${jars[0]}" doctor "$@" ;;
  bench) logged 570 bench "$JAVA" -cp "$KIT/bench/*:${jars[0]}:${jars[1]}" "${settings[@]}" ferrule.bench.Main "$@" ;;
esac
