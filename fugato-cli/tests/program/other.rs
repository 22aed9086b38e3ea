use crate::{run, run_on};

#[test]
fn the_version_begins_as_graphwalkers_does() {
    for flag in ["-v", "--version"] {
        assert!(
            run(flag)
                .success()
                .starts_with("org.graphwalker version: 4.3.3")
        );
    }
}

#[test]
fn bad_usage_gives_1_and_a_bad_file_2() {
    for words in [
        "",
        "walk",
        "offline",
        "check",
        "-d 7 offline -m door.json",
        "offline -m door.json -g door.json",
        "offline -m door.json -b maybe",
        "convert -i door.json -f png",
    ] {
        run(words).assert_fails(1, "--help");
    }
    run("methods -m door.txt").assert_fails(1, "door.txt: unknown file extension");
    run("methods -m gone.json").assert_fails(2, "gone.json: ");
    run("offline -m door.json random(nevr)").assert_fails(2, "did you mean `never`?");
    run_on("check -m", "{\n\"models\": 3 }").assert_fails(2, ".json:2:11: invalid type");
}

#[test]
fn check_prints_a_verdict_or_findings() {
    let sound = run("check -m door.json random(edge_coverage(100))");
    assert_eq!(sound.success(), "No issues found with the model(s).\n");
    let faulty = run_on(
        "check -m",
        &include_str!("../models/door.json").replace("v_Open", "v Open"),
    );
    assert_eq!((faulty.status, &*faulty.errors), (1, ""));
    assert!(faulty.out.contains("white spaces"), "{}", faulty.out);
}

#[test]
fn lists_names_and_requirements() {
    assert_eq!(
        run("methods -m door.json -m twins.json").success(),
        "e_Oil\ne_Open\ne_Ring\ne_Shut\ne_Wait\nv_Hall\nv_Open\nv_Shut\n"
    );
    assert_eq!(run("requirements -m door.json").success(), "R1\n");
    assert_eq!(
        run("requirements -m door.json -b false").success(),
        "R1\nR2\n"
    );
}

#[test]
fn converts_to_each_format() {
    let convert = |flags| run(&format!("convert -i door.json {flags}")).success();
    assert!(convert("-f DOT").starts_with("digraph "));
    assert!(convert("--format Mermaid").starts_with("flowchart "));
    assert!(!convert("").contains("e_Kick"));
    let whole = convert("-b false -f json");
    assert!(whole.contains("e_Kick"));
    assert_eq!(run_on("convert -b false -i", &whole).success(), whole);
}

#[test]
fn source_fills_a_template() {
    let source = |template| run_on("source -i fork.json", template);
    assert_eq!(
        source("HEADER<{{class T:}}>HEADER  def {LABEL}(): ...FOOTER<{{# end}}>FOOTER").success(),
        "class T:\n  def e_Left(): ...\n  def e_Right(): ...\n  def v_End(): ...\n  def v_Fork(): ...\n# end\n"
    );
    source("{LABEL}").assert_fails(2, "no `HEADER<{{`");
}

#[test]
fn graphml_serves_the_program_and_check_without_a_generator() {
    use fugato::graph::{Graph, Move, Place};
    use fugato::{Check, System, Verdict, ensure_eq};

    struct Lamp(bool);

    impl System<Move> for Lamp {
        type Output = ();

        fn apply(&mut self, step: &Move) -> Verdict {
            self.0 = step.name() == "e_switch_on";
            Ok(())
        }

        fn invariant(&self, place: &Place) -> Verdict {
            ensure_eq!(self.0, place.name() == "v_lit");
            Ok(())
        }
    }

    let requirements = run("requirements -m ../altwalker/models/Lamp.graphml");
    assert_eq!(requirements.success(), "lumière\n");
    let graph = Graph::load("tests/altwalker/models/Lamp.graphml").unwrap();
    let summary = Check::with(graph.generator()).sequential(|_| Lamp(false));
    assert_eq!(summary.coverage("edges"), (3, 3));
}
