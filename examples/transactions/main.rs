//! Tests the redb database against a GraphWalker model.
//!
//! The graph says what may come next. The enum draws the arguments, and keeps the rows
//! that the database should have.

use std::collections::BTreeMap;

use fugato::graph::{Bound, Charted, Error, Graph, Located};
use fugato::{Check, Model, System, Verdict, ensure_eq};
use redb::{Database, ReadableDatabase, ReadableTable, TableDefinition, WriteTransaction};
use tempfile::TempDir;

const TABLE: TableDefinition<u8, u32> = TableDefinition::new("rows");

#[derive(Clone, Debug, Default)]
struct Rows {
    committed: BTreeMap<u8, u32>,
    draft: BTreeMap<u8, u32>,
}

#[derive(Clone, Debug, Model)]
#[model(state = Rows)]
enum Command {
    Open,
    #[model(next_state = |rows| rows.draft = rows.committed.clone())]
    Begin,
    #[model(next_state = |rows, key, value| rows.draft.insert(*key, *value))]
    Insert(#[model(args = 0..8)] u8, u32),
    #[model(next_state = |rows| rows.committed = rows.draft.clone())]
    Commit,
    Abort,
    Close,
}

impl Charted for Command {
    fn graph() -> Result<Graph, Error> {
        Graph::from_json(include_str!("model.json"))
    }
}

struct Store {
    transaction: Option<WriteTransaction>,
    database: Option<Database>,
    folder: TempDir,
}

impl System<Bound<Command>> for Store {
    type Output = ();

    fn apply(&mut self, step: &Bound<Command>) -> Verdict {
        match step.command() {
            Some(Command::Open) => {
                let database = Database::create(self.folder.path().join("db"))?;
                let transaction = database.begin_write()?;
                transaction.open_table(TABLE)?;
                transaction.commit()?;
                self.database = Some(database);
            }
            Some(Command::Begin) => {
                self.transaction = Some(self.database.as_ref().unwrap().begin_write()?);
            }
            Some(&Command::Insert(key, value)) => {
                let mut table = self.transaction.as_ref().unwrap().open_table(TABLE)?;
                table.insert(key, value)?;
            }
            Some(Command::Commit) => self.transaction.take().unwrap().commit()?,
            Some(Command::Abort) => self.transaction.take().unwrap().abort()?,
            Some(Command::Close) => self.database = None,
            None => {}
        }
        Ok(())
    }

    /// At every vertex but one, a reader sees just what was committed.
    fn invariant(&self, here: &Located<Rows>) -> Verdict {
        ensure_eq!(self.database.is_none(), here.place.name() == "v_Closed");
        let Some(database) = &self.database else {
            return Ok(());
        };
        let mut rows = BTreeMap::new();
        for row in database.begin_read()?.open_table(TABLE)?.iter()? {
            let (key, value) = row?;
            rows.insert(key.value(), value.value());
        }
        ensure_eq!(rows, here.state.committed);
        Ok(())
    }
}

fn main() -> Result<(), Error> {
    let summary = Check::new()
        .given(Bound::<Command>::suite("edge_coverage(100)", 1)?)
        .cases(5)
        .cover_all()
        .sequential(|_| Store {
            transaction: None,
            database: None,
            folder: TempDir::new().unwrap(),
        });
    println!("{summary}");
    Ok(())
}
