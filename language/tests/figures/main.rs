//! The grammar of figures, against tables of what people say and what they mean.
//!
//! A row is `words => figures`. A `#` line is a comment, and an `@` line sets the context of the
//! rows under it. Today is Wednesday 10 March 2027 unless that line says otherwise.

mod properties;

use ghost_language::english::figures::{self, Context, Figure};
use ghost_language::english::{Text, show};
use ghost_language::value::{Bound, Clock, Day, Kind, Money, Value};
use jiff::civil::date;

macro_rules! tables {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            check(include_str!(concat!(stringify!($name), ".txt")));
        }
    )*};
}

tables!(days times money codes counts goals);

fn check(table: &str) {
    let mut context = context("");
    let mut faults = Vec::new();
    for row in table.lines().filter(|row| !row.is_empty() && !row.starts_with('#')) {
        if let Some(settings) = row.strip_prefix('@') {
            context = self::context(settings);
            continue;
        }
        let (words, wanted) = row.split_once(" =>").expect("a row has an arrow");
        let found = read(words, &context);
        if found != wanted.trim() {
            faults.push(format!("{row}\n    but read {found}"));
        }
    }
    assert!(faults.is_empty(), "{} rows differ:\n{}", faults.len(), faults.join("\n"));
}

fn context(settings: &str) -> Context {
    let mut context = Context { today: Some(date(2027, 3, 10)), ..Context::default() };
    for setting in settings.split_whitespace() {
        match setting.split_once('=').unwrap_or((setting, "")) {
            ("today", today) => context.today = today.parse().ok(),
            ("day", day) => context.day = day.parse().ok(),
            ("price", units) => {
                let cents = units.parse::<i64>().expect("a whole price") * 100;
                context.price = Some(Money { cents, currency: None, per: None });
            }
            ("goal", _) => context.is_goal = true,
            ("scheduling", _) => context.scheduling = true,
            ("asked", "price") => context.topics.push(Kind::Amount),
            ("asked", "code") => context.topics.push(Kind::Code),
            _ => panic!("unknown setting {setting}"),
        }
    }
    context
}

fn read(words: &str, context: &Context) -> String {
    let found = figures::find(&Text::new(words), context);
    found.iter().map(describe).collect::<Vec<_>>().join("; ")
}

fn describe(figure: &Figure) -> String {
    let value = match &figure.value {
        Value::Day(Day { date: Some(date), .. }) => date.to_string(),
        Value::Day(Day { span: Some((first, last)), .. }) => format!("{first}..{last}"),
        Value::Time(clock) => time(*clock),
        Value::Code(code) if figure.is_reference => format!("ref {code}"),
        Value::Code(code) => format!("code {code}"),
        Value::Unread(kind) => format!("unread {kind:?}").to_lowercase(),
        value => show::value(value, show::Style::default()),
    };
    let bound = match figure.bound {
        Bound::Exactly => "",
        Bound::About => "~",
        Bound::OrEarlier => "<=",
        Bound::OrLater => ">=",
        Bound::Except => "not ",
    };
    match (figure.instalments, figure.low) {
        (Some(count), _) => format!("{count} x {value}"),
        (_, Some(low)) => format!("{}..{value}", show::figure(low)),
        _ => format!("{bound}{value}"),
    }
}

fn time(clock: Clock) -> String {
    let style = show::Style { twenty_four_hour: true, ..show::Style::default() };
    show::value(&Value::Time(clock), style)
}
