//! The SQLite file: opening, migrating, locking, and the folders beside it.
//!
//! It keeps a rollback journal, because a write-ahead log needs shared memory, which a network share lacks.

mod sql;

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};
pub(crate) use sql::{IN_FILE_ORDER, Sql, named_in_sql, set, setting};

use crate::Error;

/// "TagW"
const APPLICATION_ID: u32 = 0x5461_6757;
/// The version of a catalogue is the number of these that it has been through.
const MIGRATIONS: &[&str] = &[include_str!("schema.sql")];
const PATIENCE: Duration = Duration::from_secs(60);
const CACHE: &str = "-cache";

pub struct Catalogue {
    path: PathBuf,
    idle: Mutex<Vec<Connection>>,
}

impl Catalogue {
    /// Makes an empty file, unless there is one. It tells where its owner has been, so it is theirs alone.
    pub fn create(path: &Path) -> Result<(), Error> {
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let create = fs::create_dir_all(path.parent().unwrap_or(path));
        match create.and_then(|()| options.write(true).create_new(true).open(path)) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(Error::writing(path)(error)),
            _ => Ok(()),
        }
    }

    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::open_with(path, MIGRATIONS)
    }

    fn open_with(given: &Path, migrations: &[&str]) -> Result<Self, Error> {
        let path = dunce::canonicalize(given).map_err(|_| Error::NoCatalogue(given.into()))?;
        if !path.is_file() {
            return Err(Error::NotACatalogue(path));
        }
        let catalogue = Self { path, idle: Mutex::default() };
        match catalogue.migrate(migrations) {
            Err(Error::Database(error)) if error.sqlite_error_code() == Some(ErrorCode::NotADatabase) => {
                Err(Error::NotACatalogue(catalogue.path))
            }
            outcome => outcome.map(|()| catalogue),
        }
    }

    fn migrate(&self, migrations: &[&str]) -> Result<(), Error> {
        let version_of = |db: &Connection| {
            let sql = "SELECT application_id, user_version FROM pragma_application_id, pragma_user_version";
            match db.one(sql, [])? {
                (APPLICATION_ID, version) if version as usize <= migrations.len() => Ok(version as usize),
                (APPLICATION_ID, version) => Err(Error::Newer { path: self.path.clone(), version }),
                _ if fs::metadata(&self.path).is_ok_and(|file| file.len() == 0) => Ok(0),
                _ => Err(Error::NotACatalogue(self.path.clone())),
            }
        };
        let version = self.read(version_of)?;
        if version == migrations.len() {
            return Ok(());
        }
        if version > 0 {
            let backup = self.backup_path(&format!("version-{version}.sqlite"))?;
            self.with(|db| db.run("VACUUM INTO CAST(? AS TEXT)", [crate::paths::bytes(&backup)]))?;
        }
        self.change(|db| {
            // Another process may have been quicker.
            migrations[version_of(db)?..].iter().try_for_each(|migration| db.execute_batch(migration))?;
            db.pragma_update(None, "application_id", APPLICATION_ID)?;
            Ok(db.pragma_update(None, "user_version", migrations.len() as u32)?)
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Does `work` on one state of the catalogue. No change can be committed meanwhile, so it should be short.
    pub fn read<T>(&self, work: impl FnOnce(&Connection) -> Result<T, Error>) -> Result<T, Error> {
        self.with(|db| work(&*db.transaction()?))
    }

    /// Does all of `work` or none. When it returns, the change survives a power cut.
    pub fn change<T>(&self, work: impl FnOnce(&Connection) -> Result<T, Error>) -> Result<T, Error> {
        self.with(|db| {
            let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let outcome = work(&transaction)?;
            transaction.commit()?;
            Ok(outcome)
        })
    }

    /// Does `work` and keeps none of it.
    pub fn rehearse<T>(&self, work: impl FnOnce(&Connection) -> Result<T, Error>) -> Result<T, Error> {
        self.with(|db| work(&*db.transaction_with_behavior(TransactionBehavior::Immediate)?))
    }

    fn with<T>(&self, work: impl FnOnce(&mut Connection) -> Result<T, Error>) -> Result<T, Error> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let known = idle().pop();
        let mut db = known.map_or_else(|| self.connect(), Ok)?;
        let outcome = work(&mut db);
        idle().push(db);
        outcome
    }

    fn connect(&self) -> Result<Connection, Error> {
        let db = Connection::open_with_flags(
            &self.path,
            OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX,
        )?;
        db.busy_timeout(PATIENCE)?;
        db.set_prepared_statement_cache_capacity(64);
        // A commit is the deletion of the journal, which only EXTRA waits for. A plain sync on macOS stops at the
        // drive's cache.
        db.execute_batch("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON")?;
        db.execute_batch("PRAGMA foreign_keys = ON; PRAGMA cache_size = -8000")?;
        Ok(db)
    }

    /// Waits for the lock, which lasts as long as the file is open, and ends with its process.
    pub fn lock(&self, before_waiting: impl FnOnce()) -> Result<File, Error> {
        let path = self.beside("-lock");
        let lock = || {
            let file = File::options().create(true).append(true).read(true).open(&path)?;
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => before_waiting(),
                outcome => return outcome.map(|()| file).map_err(io::Error::from),
            }
            file.lock().map(|()| file)
        };
        lock().map_err(Error::writing(&path))
    }

    /// What a scan must not open. Closing the catalogue's file, however it was opened, ends every lock that this
    /// process has on it, and thumbnails would pass for photos.
    pub fn own_paths(&self) -> [PathBuf; 2] {
        [self.path.clone(), self.beside(CACHE)]
    }

    /// A folder for what can be made again.
    pub fn cache_folder(&self) -> Result<PathBuf, Error> {
        self.folder(CACHE)
    }

    /// A name for a backup that is made now.
    pub fn backup_path(&self, name: &str) -> Result<PathBuf, Error> {
        let now = jiff::Timestamp::now().strftime("%Y-%m-%dT%H%M%S%.6fZ");
        Ok(self.folder("-backups")?.join(format!("{now}-{name}")))
    }

    fn folder(&self, suffix: &str) -> Result<PathBuf, Error> {
        let (path, mut builder) = (self.beside(suffix), DirBuilder::new());
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&path).map_err(Error::writing(&path))?;
        Ok(path)
    }

    pub fn beside(&self, suffix: &str) -> PathBuf {
        let mut name = self.path.clone().into_os_string();
        name.push(suffix);
        name.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_commit_reaches_the_disk_and_needs_no_shared_memory() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("catalog");
        Catalogue::create(&path).unwrap();
        let pragmas = |db: &Connection| -> Result<(String, i64, i64), Error> {
            let (mode, sync) = (db.value("PRAGMA journal_mode", [])?, db.value("PRAGMA synchronous", [])?);
            Ok((mode, sync, db.value("PRAGMA fullfsync", [])?))
        };
        assert_eq!(Catalogue::open(&path).unwrap().read(pragmas).unwrap(), ("delete".into(), 3, 1));
    }

    #[test]
    fn a_migration_is_backed_up_first_and_is_all_or_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("catalog");
        Catalogue::create(&path).unwrap();
        Catalogue::open(&path).unwrap().change(|db| set(db, "kept", "yes")).unwrap();
        let kept = |path: &Path, migrations: &[&str]| -> Option<String> {
            Catalogue::open_with(path, migrations).unwrap().read(|db| setting(db, "kept")).unwrap()
        };

        let broken = [MIGRATIONS, &["DELETE FROM settings; SELECT * FROM nowhere"]].concat();
        assert!(Catalogue::open_with(&path, &broken).is_err());
        assert_eq!(kept(&path, MIGRATIONS).unwrap(), "yes");

        assert_eq!(kept(&path, &[MIGRATIONS, &["DELETE FROM settings"]].concat()), None);
        assert!(matches!(Catalogue::open(&path), Err(Error::Newer { .. })));
        let backup = fs::read_dir(folder.path().join("catalog-backups")).unwrap().next().unwrap().unwrap();
        assert_eq!(kept(&backup.path(), MIGRATIONS).unwrap(), "yes");
    }
}
