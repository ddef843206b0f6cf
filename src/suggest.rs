//! The names that users type, and messages for those that are nearly right.

/// Declares the names of an enum's variants: `names!(Axis, "axis", { X => "x", Y => "y" })`.
/// The enum gains `NAMES`, `name`, `Display` and `FromStr`. The string says, in an error, what kind
/// of thing was being named.
macro_rules! names {
    ($type:ty, $what:literal, { $($variant:ident => $name:literal),+ $(,)? }) => {
        impl $type {
            pub(crate) const NAMES: &'static [(Self, &'static str)] =
                &[$((Self::$variant, $name)),+];

            pub(crate) fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name),+
                }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(Self::name(*self))
            }
        }

        impl std::str::FromStr for $type {
            type Err = String;

            fn from_str(typed: &str) -> Result<Self, String> {
                $crate::suggest::choose($what, typed, Self::NAMES)
            }
        }
    };
}
pub(crate) use names;

/// Says that `typed` is no `what`, with the closest of `known` if one is close, and lists them.
pub(crate) fn unknown<'a>(
    what: &str,
    typed: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    format!(
        "unknown {what} '{typed}'.{} The choices are: {}",
        hint(typed, known.iter().copied()),
        known.join(", ")
    )
}

/// A sentence that offers the closest of `known`, or nothing if none is close.
pub(crate) fn hint<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let scored = known
        .into_iter()
        .map(|name| (strsim::jaro(&typed.to_lowercase(), &name.to_lowercase()), name));
    scored
        .filter(|&(score, _)| score > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| format!(" Did you mean '{name}'?"))
        .unwrap_or_default()
}

/// The value whose name was `typed`, or a message that lists the names.
pub(crate) fn choose<T: Copy>(what: &str, typed: &str, names: &[(T, &str)]) -> Result<T, String> {
    let found = names.iter().find(|(_, name)| is_spelling_of(typed, name));
    found
        .map(|&(value, _)| value)
        .ok_or_else(|| unknown(what, typed, names.iter().map(|&(_, name)| name)))
}

/// Whether `typed` is `name`, whatever its case and whether it joins words with `-` or `_`.
pub(crate) fn is_spelling_of(typed: &str, name: &str) -> bool {
    typed.trim().replace('_', "-").eq_ignore_ascii_case(name)
}

/// Gives `name`, and then `name_2`, `name_3` and so on, for a search for one that is free.
pub(crate) fn numbered(name: &str) -> impl Iterator<Item = String> {
    [name.into()].into_iter().chain((2..).map(move |number: usize| format!("{name}_{number}")))
}
