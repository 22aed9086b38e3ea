use std::path::{Path, PathBuf};

use crate::{Run, command};

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/corpus/graphwalker")
}

fn run(words: &str) -> Run {
    Run::of(command(words).current_dir(folder()))
}

#[test]
#[ignore = "needs the shared corpus"]
fn every_file_has_its_status() {
    let table = std::fs::read_to_string(folder().join("expected.tsv")).unwrap();
    let rows = table.lines().filter(|row| row.starts_with("json/"));
    let rows: Vec<Vec<&str>> = rows.map(|row| row.split('\t').collect()).collect();
    assert_eq!(rows.len(), 24);
    for row in rows {
        let (file, status) = (row[0], row[5]);
        println!("{file}: {status}");
        let own = run(&format!("offline -d 1 -g {file}"));
        let tour = format!("offline -d 1 -o -m {file} postman(edge_coverage(100))");
        match status {
            "valid" => {
                // A walk by chance may lock itself out, but must then say so.
                if own.status != 0 {
                    own.assert_fails(2, "--suite");
                }
                let walk = run(&tour).success();
                let recording = tempfile::NamedTempFile::new().unwrap();
                std::fs::write(&recording, &walk).unwrap();
                let mut replay = command(&format!("{tour} --replay"));
                replay.current_dir(folder()).arg(recording.path());
                assert_eq!(Run::of(&mut replay).success(), walk);
            }
            "uncoverable" => {
                own.assert_fails(2, "--suite");
                assert!(
                    run(&format!("{tour} --suite"))
                        .success()
                        .contains("\"walk\":2")
                );
            }
            "load_error" => {
                own.assert_fails(2, &format!("\n{file}"));
                assert!(own.out.is_empty());
            }
            "run_error" => own.assert_fails(2, "\nseed: 1"),
            other => panic!("unknown status {other}"),
        }
    }
}

#[test]
#[ignore = "needs the shared corpus"]
fn large_and_joined_models_are_drawn_with_their_tours() {
    for (file, edges) in [("PetClinic", 25), ("SuperLarge", 1550)] {
        for layout in ["", "--layout"] {
            let words =
                format!("view json/{file}.json {layout} --generator postman(edge_coverage(100))");
            let page = run(&words).success();
            assert!(
                page.contains(&format!("<b>{edges} of {edges}</b>")),
                "{words}"
            );
            // Each edge has a line and a caption.
            assert_eq!(
                page.matches(" visited\"").count() - page.matches("class=\"vertex").count(),
                2 * edges
            );
        }
    }
}
