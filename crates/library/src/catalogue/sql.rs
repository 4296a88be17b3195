//! Statements that are prepared once, with rows as tuples.

use rusqlite::types::FromSql;
use rusqlite::{Connection, OptionalExtension, Params, Row, ToSql};

use crate::Error;

/// True of every file's number. It has SQLite go through the files as they are stored: in the order of an index, it
/// reads each page many times once they outgrow its cache.
pub const IN_FILE_ORDER: &str = "> 0";

/// A tuple of a row's columns.
pub trait Columns: for<'row> TryFrom<&'row Row<'row>, Error = rusqlite::Error> {}
impl<T: for<'row> TryFrom<&'row Row<'row>, Error = rusqlite::Error>> Columns for T {}

pub trait Sql {
    /// Gives the number of rows that changed.
    fn run(&self, sql: &str, values: impl Params) -> Result<usize, Error>;
    fn rows<T: Columns>(&self, sql: &str, values: impl Params) -> Result<Vec<T>, Error>;
    fn first<T: Columns>(&self, sql: &str, values: impl Params) -> Result<Option<T>, Error>;

    fn one<T: Columns>(&self, sql: &str, values: impl Params) -> Result<T, Error> {
        self.first(sql, values)?.ok_or(Error::Database(rusqlite::Error::QueryReturnedNoRows))
    }

    fn value<T: FromSql>(&self, sql: &str, values: impl Params) -> Result<T, Error> {
        self.one(sql, values).map(|(value,)| value)
    }

    fn column<T: FromSql>(&self, sql: &str, values: impl Params) -> Result<Vec<T>, Error> {
        Ok(self.rows(sql, values)?.into_iter().map(|(value,)| value).collect())
    }

    fn count(&self, sql: &str, values: impl Params) -> Result<usize, Error> {
        self.value::<i64>(sql, values).map(|count| count as usize)
    }
}

impl Sql for Connection {
    fn run(&self, sql: &str, values: impl Params) -> Result<usize, Error> {
        Ok(self.prepare_cached(sql)?.execute(values)?)
    }

    fn rows<T: Columns>(&self, sql: &str, values: impl Params) -> Result<Vec<T>, Error> {
        Ok(self.prepare_cached(sql)?.query_map(values, |row| row.try_into())?.collect::<Result<_, _>>()?)
    }

    fn first<T: Columns>(&self, sql: &str, values: impl Params) -> Result<Option<T>, Error> {
        Ok(self.prepare_cached(sql)?.query_row(values, |row| row.try_into()).optional()?)
    }
}

pub fn setting<T: FromSql>(db: &Connection, name: &str) -> Result<Option<T>, Error> {
    Ok(db.column("SELECT value FROM settings WHERE name = ?", [name])?.pop())
}

pub fn set(db: &Connection, name: &str, value: impl ToSql) -> Result<(), Error> {
    db.run("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, value)).map(drop)
}

/// Stores and shows an enum by the names that serde gives it.
macro_rules! named_in_sql {
    ($kind:ty) => {
        impl std::fmt::Display for $kind {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                serde::Serialize::serialize(self, f)
            }
        }

        impl std::str::FromStr for $kind {
            type Err = serde::de::value::Error;

            fn from_str(name: &str) -> Result<Self, Self::Err> {
                serde::Deserialize::deserialize(serde::de::value::StrDeserializer::new(name))
            }
        }

        impl rusqlite::ToSql for $kind {
            fn to_sql(&self, target: rusqlite::types::Assign) -> rusqlite::Result<()> {
                target.assign_transient_text(self.to_string())
            }
        }

        impl rusqlite::types::FromSql for $kind {
            fn column_result(value: rusqlite::types::ValueRef) -> rusqlite::types::FromSqlResult<Self> {
                value.as_str()?.parse().map_err(rusqlite::types::FromSqlError::other)
            }
        }
    };
}
pub(crate) use named_in_sql;
