//! Renders the option table as `--help`, a man page and shell completions.

use super::options::table::{self, GROUPS};
use super::options::{Completion, Definition, Form};

const WIDTH: usize = 100;
const HELP_COLUMN: usize = 34;

const FORMS: &[(&str, &str)] = &[
    ("path/to/Main.class", "run a class file, wherever it is"),
    ("com.acme.Main", "run a class from the class path"),
    ("-jar app.jar", "run a jar"),
    ("-m module[/class]", "run a module"),
    ("Script.java", "compile and run a source file"),
];

const ARGUMENT_FILES: &str = "Before the program is named, @FILE stands for the words in that file.";

const VARIABLES: &[(&str, &str)] = &[
    ("JAVA_HOME", "The JDK whose class library rvm runs."),
    ("CLASSPATH", "The class path, if no option gives one."),
    ("JAVA_TOOL_OPTIONS, JDK_JAVA_OPTIONS", "Options read before the command line, in this order."),
    ("_JAVA_OPTIONS", "Options read after it."),
];

pub fn usage() -> String {
    format!("{}\n`rvm --help` lists the options.\n", forms())
}

fn forms() -> String {
    let line = |(form, purpose)| format!("  {:<48}{purpose}\n", format!("rvm [options] {form} [arguments]"));
    format!("Usage:\n{}", FORMS.iter().copied().map(line).collect::<String>())
}

/// Each titled list of terms and their explanations.
fn sections() -> impl Iterator<Item = (&'static str, Vec<(String, &'static str)>)> {
    let entry = |option: &Definition| (option.synopsis(), option.help);
    let options = GROUPS.iter().map(move |group| (group.title, group.options.iter().map(entry).collect()));
    options.chain([("Environment", VARIABLES.iter().map(|&(name, help)| (name.into(), help)).collect())])
}

pub fn help() -> String {
    let mut text = format!("{}.\n\n{}\n{ARGUMENT_FILES}\n", env!("CARGO_PKG_DESCRIPTION"), forms());
    let margin = " ".repeat(HELP_COLUMN);
    let wrapped = |text: &str, indent: &str| {
        let options = textwrap::Options::new(WIDTH).initial_indent(indent).subsequent_indent(indent);
        textwrap::fill(text, options.word_splitter(textwrap::WordSplitter::NoHyphenation))
    };
    for (title, entries) in sections() {
        text += &format!("\n{title}:\n");
        for (term, help) in entries {
            let term = wrapped(&term, "  ");
            let help = wrapped(help, &margin);
            let fits_beside = term.len() + 2 <= HELP_COLUMN;
            if fits_beside {
                text += &format!("{term}{}\n", &help[term.len()..]);
            } else {
                text += &format!("{term}\n{help}\n");
            }
        }
    }
    text
}

pub fn man_page() -> String {
    let roff = |text: &str| format!("\\&{}", text.replace('\\', "\\e").replace('-', "\\-"));
    let version = env!("CARGO_PKG_VERSION");
    let description = env!("CARGO_PKG_DESCRIPTION");
    let mut page =
        format!(".TH RVM 1 \"\" \"rvm {version}\"\n.ad l\n.nh\n.SH NAME\nrvm \\- {description}\n.SH SYNOPSIS\n");
    for (form, purpose) in FORMS {
        page += &format!(".TP\n\\fBrvm\\fR [options] \\fB{}\\fR [arguments]\n{purpose}\n", roff(form));
    }
    page += &format!(".SH DESCRIPTION\nrvm takes the command line of \\fBjava\\fR(1).\n{ARGUMENT_FILES}\n");
    for (title, entries) in sections() {
        page += &format!(".SH \"{}\"\n", title.to_uppercase());
        page.extend(entries.iter().map(|(term, help)| format!(".TP\n\\fB{}\\fR\n{}\n", roff(term), roff(help))));
    }
    page
}

#[derive(Clone, Copy)]
pub enum Shell {
    Bash,
    Zsh,
    Fish,
}

impl Shell {
    pub const NAMES: &[&str] = &["bash", "zsh", "fish"];

    /// `name` is one of [`Shell::NAMES`].
    pub fn named(name: &str) -> Shell {
        match name {
            "zsh" => Shell::Zsh,
            "fish" => Shell::Fish,
            _ => Shell::Bash,
        }
    }
}

pub fn completions(shell: Shell) -> String {
    let supported = table::all().filter(|option| option.is_supported());
    let spellings: Vec<_> = supported.flat_map(|option| option.names.iter().map(move |&name| (name, option))).collect();
    match shell {
        Shell::Bash => bash(&spellings),
        Shell::Zsh => zsh(&spellings),
        Shell::Fish => fish(&spellings),
    }
}

/// The first sentence of the help, without the characters that would break a shell's quoting.
fn summary(option: &Definition) -> String {
    let sentence = option.help.split(['.', ':']).next().unwrap_or_default();
    sentence.replace(['\'', '`', '[', ']'], "")
}

fn bash(spellings: &[(&str, &Definition)]) -> String {
    let names: Vec<_> = spellings.iter().map(|&(name, _)| name).collect();
    let values = spellings.iter().filter_map(|(name, option)| match option.completion {
        Completion::Words(words) => Some(format!("        {name}) words='{}' ;;\n", words.join(" "))),
        Completion::Nothing | Completion::Paths => None,
    });
    let names = names.join(" ");
    let values: String = values.collect();
    format!(
        r#"_rvm() {{
    local word=$2 before=$3 words= -
    set -f
    [[ $before == = ]] && before=${{COMP_WORDS[COMP_CWORD - 2]}}
    case $before in
{values}        *) [[ $word == -* ]] && words='{names}' ;;
    esac
    COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _rvm rvm
"#
    )
}

fn zsh(spellings: &[(&str, &Definition)]) -> String {
    let line = |&(name, option): &(&str, &Definition)| {
        let action = match option.completion {
            Completion::Nothing => " ".into(),
            Completion::Paths => "_files".into(),
            Completion::Words(words) => format!("({})", words.join(" ")),
        };
        let (suffix, value) = match option.form {
            Form::Flag | Form::Switch | Form::OptionalAfterColon => ("", String::new()),
            Form::Joined => ("-", format!(":{}:{action}", option.placeholder)),
            Form::Value => (option.separator(name).trim(), format!(":{}:{action}", option.placeholder)),
        };
        let name = name.replace(':', "\\:").replace('=', "\\=").replace('?', "\\?");
        format!("    '*{name}{suffix}[{}]{value}' \\\n", summary(option))
    };
    format!("#compdef rvm\n_arguments \\\n{}    '*:file:_files'\n", spellings.iter().map(line).collect::<String>())
}

fn fish(spellings: &[(&str, &Definition)]) -> String {
    let line = |&(name, option): &(&str, &Definition)| {
        let (kind, name) = name.strip_prefix("--").map_or(("-o", &name[1..]), |long| ("-l", long));
        let value = match (option.form, option.completion) {
            (Form::Value, Completion::Nothing) => " -x".into(),
            (Form::Value, Completion::Paths) => " -r".into(),
            (Form::Value, Completion::Words(words)) => format!(" -x -a '{}'", words.join(" ")),
            _ => String::new(),
        };
        format!("complete -c rvm {kind} '{name}'{value} -d '{}'\n", summary(option))
    };
    spellings.iter().map(line).collect()
}
