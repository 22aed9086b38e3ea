//! Checks redb in a temporary folder: a transaction sees its own writes, and only
//! committed ones last. It passes, and prints what it ran.

use std::collections::BTreeMap;

use fugato::{Check, Model, Step, System, Verdict, ensure_eq};
use redb::{Database, ReadableDatabase, ReadableTable, TableDefinition, WriteTransaction};
use tempfile::TempDir;

const TABLE: TableDefinition<u8, u32> = TableDefinition::new("rows");

type Rows = BTreeMap<u8, u32>;

#[derive(Clone, Debug, Default)]
struct Tables {
    committed: Rows,
    /// What the open transaction sees, if there is one.
    draft: Option<Rows>,
}

#[derive(Clone, Debug, Model)]
#[model(state = Tables)]
enum Command {
    #[model(run = |tables| !tables.writing(), freq = 3)]
    #[model(next_state = |tables| tables.draft = Some(tables.committed.clone()))]
    Begin,
    #[model(run = Tables::writing, freq = 4)]
    #[model(next_state = |tables, &key, &value| tables.draft().insert(key, value))]
    Insert(#[model(args = 0..8)] u8, u32),
    #[model(run = Tables::writing, freq = 2)]
    #[model(next_state = |tables, key| tables.draft().remove(key))]
    Remove(#[model(args = 0..8)] u8),
    #[model(run = Tables::writing, freq = 2)]
    #[model(next_state = |tables| tables.committed = tables.draft.take().unwrap())]
    Commit,
    #[model(run = Tables::writing, next_state = |tables| tables.draft = None)]
    Abort,
    #[model(next_state = |tables| tables.draft = None)]
    Reopen,
}

impl Tables {
    fn writing(&self) -> bool {
        self.draft.is_some()
    }

    fn draft(&mut self) -> &mut Rows {
        self.draft.as_mut().unwrap()
    }
}

/// The system under test. Fields drop in order, so the folder goes last.
struct Store {
    transaction: Option<WriteTransaction>,
    database: Option<Database>,
    folder: TempDir,
}

impl Store {
    fn create() -> Verdict<Self> {
        let folder = TempDir::new()?;
        let database = Database::create(folder.path().join("db"))?;
        let transaction = database.begin_write()?;
        transaction.open_table(TABLE)?;
        transaction.commit()?;
        Ok(Self {
            transaction: None,
            database: Some(database),
            folder,
        })
    }

    fn database(&self) -> &Database {
        self.database.as_ref().unwrap()
    }

    fn table(&self) -> Verdict<redb::Table<'_, u8, u32>> {
        Ok(self.transaction.as_ref().unwrap().open_table(TABLE)?)
    }
}

impl System<Command> for Store {
    /// The value that a write displaced.
    type Output = Option<u32>;

    fn apply(&mut self, command: &Command) -> Verdict<Option<u32>> {
        match *command {
            Command::Insert(key, value) => {
                return Ok(self.table()?.insert(key, value)?.map(|old| old.value()));
            }
            Command::Remove(key) => return Ok(self.table()?.remove(key)?.map(|old| old.value())),
            Command::Begin => self.transaction = Some(self.database().begin_write()?),
            Command::Commit => self.transaction.take().unwrap().commit()?,
            Command::Abort => self.transaction.take().unwrap().abort()?,
            Command::Reopen => {
                // The file is locked until both are dropped.
                self.transaction = None;
                self.database = None;
                self.database = Some(Database::open(self.folder.path().join("db"))?);
            }
        }
        Ok(None)
    }

    fn postcondition(step: &Step<Command>, old: &Option<u32>) -> Verdict {
        if let Command::Insert(key, _) | Command::Remove(key) = step.command {
            ensure_eq!(old.as_ref(), step.before.draft.as_ref().unwrap().get(key));
        }
        Ok(())
    }

    /// A reader sees just what was committed, even while a transaction is open.
    fn invariant(&self, tables: &Tables) -> Verdict {
        let mut rows = Rows::new();
        for row in self.database().begin_read()?.open_table(TABLE)?.iter()? {
            let (key, value) = row?;
            rows.insert(key.value(), value.value());
        }
        ensure_eq!(rows, tables.committed);
        Ok(())
    }
}

fn main() {
    // Commits wait for the disk, so this runs fewer cases than usual.
    let summary = Check::new()
        .cases(30)
        .cover_all()
        .sequential(|_| Store::create().unwrap());
    println!("{summary}");
}
