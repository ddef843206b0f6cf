//! The keys at the top of a YAML file.
//!
//! The keys are taken from the parser's events. A tree of the whole file could overflow the stack
//! if it is deep, or fill the memory with copies if it has aliases.

use std::collections::HashMap;

use yaml_rust2::parser::{Event, Parser};

use crate::io::Problem;
use crate::io::text::quoted;

const MOST_LEVELS: usize = 64;

pub(super) enum Value {
    Text(String),
    List(Vec<String>),
    /// A mapping, an alias, or a list that has more than text in it.
    Other,
}

/// Reads each key of the first document, in lower case, with its line and its value.
pub(super) fn top_keys(text: &str) -> Result<HashMap<String, (usize, Value)>, Problem> {
    let (mut parser, mut depth) = (Parser::new_from_str(text), 0);
    // Keys and values alternate in this list.
    let mut nodes: Vec<(usize, Value)> = Vec::new();
    loop {
        let (event, place) =
            parser.next_token().map_err(|it| Problem::on_line(it.marker().line(), it.info()))?;
        let (node, is_opening) = match event {
            Event::DocumentEnd | Event::StreamEnd => break,
            Event::Scalar(text, ..) => (Value::Text(text), false),
            Event::Alias(_) => (Value::Other, false),
            Event::SequenceStart(..) => (Value::List(Vec::new()), true),
            Event::MappingStart(..) => (Value::Other, true),
            Event::SequenceEnd | Event::MappingEnd => {
                depth -= 1;
                continue;
            }
            _ => continue,
        };
        match (depth, node, nodes.last_mut()) {
            (0, Value::List(_), _) => break,
            (1, node, _) => nodes.push((place.line(), node)),
            (2, Value::Text(item), Some((_, Value::List(items)))) => items.push(item),
            (_, _, Some((_, outer))) => *outer = Value::Other,
            _ => {}
        }
        depth += usize::from(is_opening);
        if depth > MOST_LEVELS {
            let cause = format!("it is nested deeper than the limit of {MOST_LEVELS} levels");
            return Err(Problem::too_large(cause).at_line(place.line()));
        }
    }
    let (mut keys, mut nodes) = (HashMap::new(), nodes.into_iter());
    while let (Some((line, key)), Some((_, value))) = (nodes.next(), nodes.next()) {
        if let Value::Text(key) = key
            && keys.insert(key.to_lowercase(), (line, value)).is_some()
        {
            return Err(Problem::on_line(line, format!("{} is given twice", quoted(&key))));
        }
    }
    Ok(keys)
}
