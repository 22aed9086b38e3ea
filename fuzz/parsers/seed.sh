#!/usr/bin/env bash
# Writes first inputs to corpus/PARSER. Then, for each parser:
#   PARSER=json cargo fuzz run --fuzz-dir . --sanitizer none parsers corpus/json
set -euo pipefail
cd "$(dirname "$0")"

text() {
    mkdir -p "corpus/$1"
    for index in $(seq 2 $#); do printf %b "${!index}" >"corpus/$1/$index"; done
}
files() { mkdir -p "corpus/$1" && cp "${@:2}" "corpus/$1"; }

cli=../../fugato-cli/tests
files json $cli/models/*.json $cli/altwalker/models/*.json ../../examples/transactions/model.json
files graphml $cli/altwalker/models/*.graphml
files stored ../../fugato-infer/tests/inference/fixtures/*.json
text generator 'a_star(reached_vertex(v_Open)) random(edge_coverage(100) or length(5))' \
    'quick_random((vertex_coverage(50) && never) || time_duration(1)) new_york_street_sweeper()' \
    'postman(requirement_coverage(100) and dependency_edge_coverage(3) and reached_edge(e_Oil))'
text label 'v_A\nSHARED:S\nINIT: n=0;\nREQTAG=R1,R2|e_B [n < 3] / n++; /* c */\nweight=0.5\ndependency=3' \
    'v_A // c\nBLOCKED|e_B ["]" != `a${1}`] / s = /;/;'
text script 'a = [1, {b: new Map([[1, 2n]])}]; global.g = `x${opened}`\nopened > 0 && global.g != /[/]/' \
    'var n = Math.random(); function f() { return this.n } // c\n(opened + 1 <= 1e3) && !"a&&b".length'
text args '-r (?<TIME>)(?<TYPE>)\n-s --\n# c\n-m \\\\k<FILE>\n-i\n--dateFormat=yyyy\n-q M:0->1'
text pattern '(?<TIME>)(?<TYPE>)(?<id>)\n\n1 a x\n2 b y' '(?<n++>)(?<TYPE=>a\\k<n>)(?<DTIME>)(?<HIDE=>true)\n\n1.5e3' \
    "\\\\[(?<DATETIME>.*)\\\\] (?<TYPE>)\ndd/MMM/yyyy:HH:mm:ss.SSS Z 'at'\n[01/Jan/2020:10:00:00.123 +0100 at] a"
text state 'a=1, b="x\\n", c=[1.5e3,[true,null]], d=word' '{"a": -0.0, "b": {"c": [1]}}'
text invariant 'a == old a + 1\na=1' 'a >= 2 * b - 3.5\na=1,b=2' 'size(xs) <= 3\nxs=[1]' 's in {"a", "b"}\ns=a'
text clocks 'Q:0->1;R:1->0\n1,0 Q!p\n#n=1\n1,1 Q?p\n1,2 R!q\n2,2 R?q\n--\n1,0 a\n0,1 a\n2,0 Q!p' \
    'M:0->2\n1,0,0 M!x\n2,0,0 M!x\n0,1,0 b\n1,0,1 M?x\n2,0,2 M?x'
text regressions '{"version":1,"sequences":[{"note":"n","initial":[1],"commands":[{"Push":1},"Pop"],"branches":[1,2]}]}'
