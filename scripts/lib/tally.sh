# Counts results across scripts. The outermost one prints the closing line.
# shellcheck shell=bash

if [[ -z ${FLO_TALLY:-} ]]; then
  FLO_TALLY=$(mktemp)
  export FLO_TALLY
  owns_tally=1
  trap 'rm -f "$FLO_TALLY"' EXIT
fi
failures=0

# record passed|failed|skipped COUNT
record() {
  echo "$1 $2" >>"$FLO_TALLY"
  if [[ $1 == failed ]]; then failures=$((failures + $2)); fi
}

# check TITLE COMMAND...: counts the command as one test.
check() {
  local title=$1 start=$SECONDS result=passed
  shift
  echo "== $title"
  "$@" || result=failed
  record "$result" 1
  echo "== $title: $result in $((SECONDS - start)) s"
}

# suite TITLE PASSED FAILED SKIPPED COMMAND...: counts the lines of output that match the three patterns.
suite() {
  local title=$1 passed=$2 failed=$3 skipped=$4 start=$SECONDS status=0 log
  shift 4
  log=$(mktemp)
  echo "== $title"
  "$@" 2>&1 | tee "$log" || status=$?
  passed=$(grep -cE "$passed" "$log" || true)
  failed=$(grep -cE "$failed" "$log" || true)
  skipped=$(grep -cE "$skipped" "$log" || true)
  rm "$log"
  # A crash, or a run of no tests, leaves no line to count.
  if ((failed == 0 && (status != 0 || passed + skipped == 0))); then failed=1; fi
  record passed "$passed"
  record failed "$failed"
  record skipped "$skipped"
  echo "== $title: $failed failures in $((SECONDS - start)) s"
}

# nested COMMAND...: runs a script that keeps its own counts, and counts a failure that it did not.
nested() {
  local before
  before=$(total failed)
  if ! "$@" && (($(total failed) == before)); then record failed 1; fi
}

# aside COMMAND...: runs it on the cores that the foreground leaves idle. `rejoin` waits, and shows its output.
aside() {
  aside_log=$(mktemp)
  (renice 19 $BASHPID >/dev/null && "$@") >"$aside_log" 2>&1 &
  aside_process=$!
}

rejoin() {
  wait "$aside_process" || record failed 1
  cat "$aside_log"
  rm "$aside_log"
}

total() { awk -v result="$1" '$1 == result { sum += $2 } END { print sum + 0 }' "$FLO_TALLY"; }

finish() {
  if [[ ${owns_tally:-} ]]; then
    failures=$(total failed)
    echo "$(total passed) passed, $failures failed, $(total skipped) skipped"
  fi
  exit $((failures > 0))
}
