//! What is derived from each finished call: its words in the full-text index, and its commitments.
//!
//! A call that is live, or that there was no room to index, is searched by reading it.

use anyhow::Result;
use ghost_copilot::call::View;
use rusqlite::{Connection, params};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::calls::{read_log, select};
use super::{CallRow, Corrected, Store, begin, commitments, corrections};

/// The index holds runs of this many characters, so it cannot find a shorter word.
const TRIGRAM: usize = 3;
/// A call has its summary a little before it is complete.
const BATCH: &str = r#"
    WHERE NOT is_indexed
      AND (complete OR EXISTS (SELECT * FROM events
                               WHERE call_id = calls.id AND instr(record, '"type":"summary"')))
    ORDER BY position LIMIT 200"#;

/// Words that a call must all hold, or part of its number.
struct SearchTerms {
    words: Vec<String>,
    digits: Option<String>,
}

impl Store {
    /// The newest `limit` calls that mention `text`, each as corrected, or with no view if it is
    /// damaged.
    pub async fn search(&self, text: &str, limit: usize) -> Result<Vec<(CallRow, Option<View>)>> {
        let mut wanted = SearchTerms::read(text);
        // A call that was made before its contact was saved holds only the number.
        wanted.digits = self.contact(text).await?.map(|contact| contact.number).or(wanted.digits);
        self.run(move |connection| {
            let expression = wanted.expression();
            if expression.is_some() {
                catch_up(connection);
            }
            let mut query = connection.prepare_cached(match expression {
                Some(_) => {
                    "SELECT rowid FROM search WHERE search MATCH ?
                     UNION ALL SELECT position FROM calls WHERE NOT is_indexed
                     ORDER BY 1 DESC"
                }
                None => "SELECT position FROM calls ORDER BY position DESC",
            })?;
            let (mut positions, mut found) =
                (query.query(rusqlite::params_from_iter(&expression))?, Vec::new());
            while found.len() < limit
                && let Some(position) = positions.next()?
            {
                for row in select(connection, "WHERE position = ?", [position.get::<_, i64>(0)?])? {
                    let (view, _) = read(connection, &row);
                    if wanted.is_in(&row, view.as_ref()) {
                        found.push((row, view));
                    }
                }
            }
            Ok(found)
        })
        .await
    }
}

/// Indexes every finished call that is not. What a full or locked disk prevents waits for the next
/// time.
pub fn catch_up(connection: &mut Connection) {
    loop {
        match index_some(connection) {
            Ok(true) => {}
            Ok(false) => return,
            Err(error) => return tracing::debug!("cannot index calls: {error:#}"),
        }
    }
}

/// Whether there were any.
fn index_some(connection: &mut Connection) -> Result<bool> {
    if select(connection, BATCH, [])?.is_empty() {
        return Ok(false);
    }
    let transaction = begin(connection)?;
    for row in select(&transaction, BATCH, [])? {
        let (id, (view, corrected)) = (row.id.as_str(), read(&transaction, &row));
        let sql = "INSERT INTO search (rowid, words) SELECT position, ? FROM calls WHERE id = ?";
        transaction.prepare_cached(sql)?.execute(params![words(&row, view.as_ref()), id])?;
        if let Some(corrected) = corrected {
            commitments::copy(&transaction, &row.id, &corrected)?;
        }
        transaction
            .prepare_cached("UPDATE calls SET is_indexed = 1 WHERE id = ?")?
            .execute([id])?;
    }
    transaction.commit()?;
    Ok(true)
}

/// One damaged call must not hide the rest, and must be listed so that it can be forgotten.
fn read(connection: &Connection, row: &CallRow) -> (Option<View>, Option<Corrected>) {
    let mut view = read_log(connection, &row.id).ok().and_then(|log| View::of(&log));
    let summary = view.as_mut().and_then(|view| view.summary.as_mut());
    let corrected = summary.map(|summary| {
        let corrected = corrections::read(connection, &row.id).ok().flatten();
        let corrected = corrected.unwrap_or_else(|| Corrected::untouched(summary.clone()));
        summary.clone_from(&corrected.summary);
        corrected
    });
    (view, corrected)
}

fn words(row: &CallRow, view: Option<&View>) -> String {
    let mut parts = vec![row.id.to_string(), row.local_time()];
    parts.extend(row.party.iter().map(|number| number.e164().to_owned()));
    if let Some(view) = view {
        parts.push(view.opening.goal.clone());
        parts.extend(view.opening.callee_label.clone());
        parts.extend(view.turns.iter().map(|turn| turn.text.clone()));
        parts.extend(view.summary.iter().flat_map(|summary| {
            let terms = summary.terms.clone();
            let fields = [Some(summary.agreed.clone()), terms.date, terms.reference, terms.contact];
            fields.into_iter().flatten().chain(summary.commitments.iter().map(|it| it.text.clone()))
        }));
    }
    fold(&parts.join("\n"))
}

/// Without letter case, accents or curly apostrophes.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let plain = text.nfkd().filter(|&c| !is_combining_mark(c));
    plain.map(|c| if c == '’' { '\'' } else { c }).flat_map(char::to_lowercase).collect()
}

impl SearchTerms {
    fn read(text: &str) -> Self {
        let text = fold(text);
        let digits: String = text.chars().filter(char::is_ascii_digit).collect();
        // A number as it is dialled at home begins with a zero that E.164 lacks.
        let digits = digits.trim_start_matches('0');
        let is_number = digits.len() >= TRIGRAM && !text.contains(char::is_alphabetic);
        let words = text.split(|c: char| c.is_whitespace() || c.is_control());
        Self {
            words: words.filter(|word| !word.is_empty()).map(str::to_owned).collect(),
            digits: is_number.then(|| digits.to_owned()),
        }
    }

    /// An FTS5 query for every call that may match. `None` if that is any call.
    fn expression(&self) -> Option<String> {
        let phrase = |word: &String| format!("\"{}\"", word.replace('"', "\"\""));
        let long = self.words.iter().filter(|word| word.chars().count() >= TRIGRAM);
        let all =
            Some(long.map(phrase).collect::<Vec<_>>().join(" ")).filter(|it| !it.is_empty())?;
        Some(match &self.digits {
            Some(digits) => format!("({all}) OR {}", phrase(digits)),
            None => all,
        })
    }

    fn is_in(&self, row: &CallRow, view: Option<&View>) -> bool {
        let number = self.digits.as_ref().zip(row.party.as_ref());
        if self.words.is_empty() || number.is_some_and(|(part, it)| it.e164().contains(part)) {
            return true;
        }
        let text = words(row, view);
        self.words.iter().all(|word| text.contains(word))
    }
}
