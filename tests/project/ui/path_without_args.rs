use fugato::Model;

use std::path::PathBuf;

#[derive(Clone, Debug, Model)]
#[model(state = Vec<u8>)]
enum Command {
    Remove(PathBuf),
    Link { targets: Option<Vec<PathBuf>> },
}

fn main() {}
