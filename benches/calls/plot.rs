//! The latencies as a small SVG: a row for each measure, and a dot for each utterance.

use crate::conversation::percentile;

const LEFT: f64 = 160.0;
const WIDTH: f64 = 460.0;
const ROW: usize = 44;

pub fn dots(rows: &[(&str, Vec<f64>)]) -> String {
    let all = rows.iter().flat_map(|(_, values)| values).filter(|value| value.is_finite());
    let quarters = (4.0 * all.fold(0.25, |most: f64, value| most.max(*value))).ceil();
    let x = |seconds: f64| (LEFT + WIDTH * 4.0 * seconds / quarters).round();
    let (bottom, height) = (rows.len() * ROW + 10, rows.len() * ROW + 54);
    let label = |x: f64, y: usize, anchor: &str, text: &str| {
        format!(r#"<text x="{x}" y="{y}" text-anchor="{anchor}">{text}</text>"#)
    };

    let mut svg = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="640" height="{height}" font-family="sans-serif" font-size="13">"#
        ),
        r#"<rect width="100%" height="100%" fill="white"/>"#.to_owned(),
        label(
            LEFT + WIDTH / 2.0,
            height - 8,
            "middle",
            "Seconds after their last word (median above each row)",
        ),
    ];
    for tick in (0..=quarters as usize).map(|quarter| quarter as f64 / 4.0) {
        svg.push(format!(r#"<path d="M{} 10V{bottom}" stroke="gainsboro"/>"#, x(tick)));
        svg.push(label(x(tick), bottom + 16, "middle", &tick.to_string()));
    }
    for (number, (name, values)) in rows.iter().enumerate() {
        let (y, median) = (number * ROW + 38, percentile(values.iter().copied(), 50));
        let colour = if name.starts_with("Ghost") { "teal" } else { "chocolate" };
        svg.push(label(LEFT - 12.0, y + 4, "end", name));
        svg.push(label(x(median), y - 12, "middle", &format!("{median:.2}")));
        svg.extend(values.iter().filter(|value| value.is_finite()).map(|value| {
            format!(r#"<circle cx="{}" cy="{y}" r="5" fill="{colour}" opacity=".5"/>"#, x(*value))
        }));
    }
    svg.join("\n") + "\n</svg>\n"
}
