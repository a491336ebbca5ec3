//! Who publishes a release, and where the project lives. Only the release's environment knows.

use anyhow::{Context, Result, ensure};

pub const URL: &str = "FERRULE_RELEASE_URL";
pub const MAINTAINERS: &str = "FERRULE_RELEASE_MAINTAINERS";

pub struct Publisher {
    url: String,
    /// Each has a name, and may have an e-mail address.
    maintainers: Vec<(String, Option<String>)>,
}

impl Publisher {
    /// Takes the values of the two variables, and returns `None` if both are empty.
    pub fn parse(url: &str, maintainers: &str) -> Result<Option<Self>> {
        let url = clean(url).trim_end_matches('/');
        let url = url.strip_suffix(".git").unwrap_or(url);
        let entries = maintainers.split([';', '\n']).map(clean).filter(|entry| !entry.is_empty());
        let maintainers = entries.map(maintainer).collect::<Result<Vec<_>>>()?;
        if url.is_empty() && maintainers.is_empty() {
            return Ok(None);
        }
        ensure!(!url.is_empty() && !maintainers.is_empty(), "set both {URL} and {MAINTAINERS}, or neither");
        // The value is left out of the message, since an address with a user can hold a password.
        let rest = url.strip_prefix("https://").unwrap_or_default();
        ensure!(
            !rest.is_empty() && !rest.contains(|c: char| c == '@' || c.is_whitespace() || c.is_control()),
            "{URL} must be the https:// address of the project's git repository, without a user or a space"
        );
        Ok(Some(Self { url: url.into(), maintainers }))
    }

    /// Adds to a POM what Maven Central requires beyond the build's own facts.
    pub fn complete(&self, pom: &str, version: &str) -> Result<String> {
        let (start, _) = pom.rsplit_once("</project>").context("the POM has no end")?;
        let url = escape(&self.url);
        let mut pom = format!("{start}  <url>{url}</url>\n  <developers>\n");
        for (name, email) in &self.maintainers {
            pom += &format!("    <developer>\n      <name>{}</name>\n", escape(name));
            if let Some(email) = email {
                pom += &format!("      <email>{}</email>\n", escape(email));
            }
            pom += "    </developer>\n";
        }
        pom += &format!("  </developers>\n  <scm>\n    <connection>scm:git:{url}.git</connection>\n");
        pom += &format!("    <developerConnection>scm:git:{url}.git</developerConnection>\n");
        Ok(pom + &format!("    <tag>v{version}</tag>\n    <url>{url}</url>\n  </scm>\n</project>\n"))
    }
}

/// Drops what comes along from a file: white space, a CR and a byte order mark.
pub fn clean(value: &str) -> &str {
    value.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
}

fn maintainer(entry: &str) -> Result<(String, Option<String>)> {
    let (name, email) = match entry.strip_suffix('>').and_then(|rest| rest.split_once('<')) {
        Some((name, email)) => (name.trim(), Some(email.trim())),
        None => (entry, None),
    };
    let is_plain = |text: &str| !text.is_empty() && !text.contains(|c: char| c == '<' || c == '>' || c.is_control());
    ensure!(
        is_plain(name) && email.is_none_or(|email| is_plain(email) && email.contains('@')),
        "{MAINTAINERS} has {entry:?}, but takes `Name` or `Name <e-mail address>`, with `;` between maintainers"
    );
    Ok((name.into(), email.map(Into::into)))
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

#[cfg(test)]
mod tests {
    use super::*;

    const ADDRESS: &str = "https://example.org/project";

    #[test]
    fn the_pom_gets_the_address_and_each_maintainer_as_text() -> Result<()> {
        let publisher =
            Publisher::parse(" https://example.org/a&b.git/\r\n", "\u{feff}R&D <rd@example.org>\r\nÉquipe;")?;
        let pom = publisher.context("none")?.complete("<project>\n</project>\n", "1.2.3")?;
        let expected = "<project><url>https://example.org/a&amp;b</url><developers>\
            <developer><name>R&amp;D</name><email>rd@example.org</email></developer>\
            <developer><name>Équipe</name></developer></developers>\
            <scm><connection>scm:git:https://example.org/a&amp;b.git</connection>\
            <developerConnection>scm:git:https://example.org/a&amp;b.git</developerConnection>\
            <tag>v1.2.3</tag><url>https://example.org/a&amp;b</url></scm></project>";
        assert_eq!(pom.lines().map(str::trim).collect::<String>(), expected);
        Ok(())
    }

    #[test]
    fn nothing_is_made_up() {
        assert!(Publisher::parse("", " \n").unwrap().is_none());
        assert!(Publisher::parse(ADDRESS, "").is_err());
        assert!(Publisher::parse("", "Team").is_err());
    }

    #[test]
    fn a_wrong_value_names_its_variable() {
        let error = |url, maintainers| Publisher::parse(url, maintainers).err().expect("an error").to_string();
        for url in ["example.org", "git@example.org:project", "https://", "https://a b", "https://u:secret@example.org"]
        {
            assert!(error(url, "Team").starts_with(URL) && !error(url, "Team").contains("secret"), "{url}");
        }
        for entry in ["<a@example.org>", "A <a@example.org", "A <>", "A <a>", "A <a@example.org>, B <b@example.org>"] {
            assert!(error(ADDRESS, entry).starts_with(MAINTAINERS), "{entry}");
        }
    }
}
