//! CSV from Google Contacts, Outlook or a spreadsheet of the user's own.

use anyhow::{Context, Result, ensure};

use super::Entry;
use crate::store::fold;

const DELIMITERS: [u8; 4] = *b",;\t|";
/// A title or a note may stand above the header.
const HEADER_WITHIN_ROWS: usize = 20;

/// What a column holds, in the order in which each is preferred.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Column {
    Name,
    FirstName,
    LastName,
    Company,
    Mobile,
    Phone,
    Email,
    Other,
}

struct Row {
    line: usize,
    cells: Vec<String>,
}

pub fn read(text: &str) -> Result<Vec<Entry>> {
    let with_header = DELIMITERS.into_iter().find_map(|delimiter| {
        let mut top = rows(text, delimiter).take(HEADER_WITHIN_ROWS).enumerate();
        top.find_map(|(above, row)| Some((header(&row)?, delimiter, above + 1)))
    });
    let (columns, delimiter, top) = with_header.or_else(|| without_header(text)).context(
        "That is neither a vCard nor a table of contacts. A table needs a header row with a name \
         column and a phone column, such as `name,phone`.",
    )?;
    // Files that were joined end to end each bring their header.
    let rows = rows(text, delimiter).skip(top).filter(|row| header(row).as_ref() != Some(&columns));
    let entries: Vec<_> = rows.map(|row| entry(&row, &columns)).collect();
    ensure!(!entries.is_empty(), "That table has a header, but no contacts under it.");
    Ok(entries)
}

/// Those with anything in them.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader.delimiter(delimiter).has_headers(false).flexible(true);
    // Text that is already UTF-8, in rows of any length, gives no error.
    let records = reader.from_reader(text.as_bytes()).into_records().flatten();
    let rows = records.map(|record| Row {
        line: record.position().map_or(0, |at| at.line() as usize),
        cells: record.iter().map(|cell| cell.trim().trim_matches('"').to_owned()).collect(),
    });
    rows.filter(|row| row.cells.iter().any(|cell| !cell.is_empty()))
}

fn header(row: &Row) -> Option<Vec<Column>> {
    let columns: Vec<_> = row.cells.iter().map(|cell| Column::titled(cell)).collect();
    let has_name = columns.iter().any(|&column| column <= Column::Company);
    let has_phone = columns.iter().any(|column| matches!(column, Column::Mobile | Column::Phone));
    (has_name && has_phone).then_some(columns)
}

/// A name and a number on each line, in either order.
fn without_header(text: &str) -> Option<(Vec<Column>, u8, usize)> {
    DELIMITERS.into_iter().find_map(|delimiter| {
        let first = rows(text, delimiter).next()?;
        let columns = match first.cells.as_slice() {
            [_, number] if looks_like_number(number) => [Column::Name, Column::Phone],
            [number, _] if looks_like_number(number) => [Column::Phone, Column::Name],
            _ => return None,
        };
        Some((columns.to_vec(), delimiter, 0))
    })
}

fn looks_like_number(cell: &str) -> bool {
    cell.contains(|c: char| c.is_ascii_digit()) && !cell.contains(char::is_alphabetic)
}

fn entry(row: &Row, columns: &[Column]) -> Entry {
    // Google puts several values in one cell.
    let all = |wanted| {
        let cells = row.cells.iter().zip(columns).filter(move |&(_, &column)| column == wanted);
        cells.flat_map(|(cell, _)| cell.split(":::")).map(str::trim).filter(|it| !it.is_empty())
    };
    let first = |wanted| all(wanted).next().unwrap_or_default();
    let person = format!("{} {}", first(Column::FirstName), first(Column::LastName));
    let names = [first(Column::Name), person.trim(), first(Column::Company)];
    // Spreadsheets keep a number as text with `'` or `="…"`.
    let number = |cell: &str| cell.trim_matches(['\'', '=', '"']).to_owned();
    Entry {
        line: row.line,
        name: names.into_iter().find(|name| !name.is_empty()).unwrap_or_default().to_owned(),
        numbers: all(Column::Mobile).chain(all(Column::Phone)).map(number).collect(),
        email: all(Column::Email).next().map(str::to_owned),
    }
}

impl Column {
    fn titled(title: &str) -> Self {
        let title = fold(title);
        let words = title.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        let title: String = words.filter(|&word| word != "value").collect();
        let has = |parts: &[&str]| parts.iter().any(|part| title.contains(part));
        match title.as_str() {
            "name" | "fullname" | "displayname" | "contact" | "contactname" | "nom" | "nombre" => {
                Self::Name
            }
            "first" | "firstname" | "givenname" | "forename" => Self::FirstName,
            "last" | "lastname" | "familyname" | "surname" => Self::LastName,
            "company" | "companyname" | "business" | "businessname" | "organization"
            | "organisation" | "organizationname" => Self::Company,
            _ if has(&["label", "type", "fax", "phonetic", "display", "assistant", "telex"]) => {
                Self::Other
            }
            _ if has(&["email"]) => Self::Email,
            _ if has(&["mobile"]) || title.starts_with("cell") => Self::Mobile,
            "number" | "contactnumber" => Self::Phone,
            _ if has(&["phone"]) || title.starts_with("tel") => Self::Phone,
            _ => Self::Other,
        }
    }
}
