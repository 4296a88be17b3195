//! `export` and `import`.

use crate::*;

const AWKWARD: [&str; 7] = ["\"so\"", "'=x", "2007", "<b>&amp;", "=1+1", "Paris, Texas", "🐕"];

#[test]
fn awkward_tags_survive_xmp_and_both_exports() {
    let home = Home::scanned(&["cat", "coffee"]);
    assert!(home.command("accept p/cat.jpg").args(AWKWARD).output().unwrap().status.success());
    home.ok("reject p/coffee.jpg Drinks|Tea");
    let marks = [home.marks("p/cat.jpg"), home.marks("p/coffee.jpg")];
    assert!(home.ok("export --format csv").stdout.contains(",'=1+1,accepted,'=1+1,"));
    for format in ["csv", "jsonl"] {
        let other = Home::scanned(&["cat", "coffee"]);
        other.put("decisions", home.ok(&format!("export --format {format}")).stdout);
        other.ok("import decisions");
        assert_eq!([other.marks("p/cat.jpg"), other.marks("p/coffee.jpg")], marks);
        other.ok("write");
        assert_eq!(other.keywords("p/cat.jpg"), AWKWARD);
    }
}

#[test]
fn a_typed_table_is_taken_whole_or_refused_with_its_line() {
    let home = Home::scanned(&["cat"]);
    home.put("bad.csv", "path,tag,status\np/cat.jpg,Bella,accepted\np/cat.jpg,dog,maybe\n");
    home.fails("import bad.csv", 2, "line 3 has \"maybe\" as its status");
    assert_eq!(home.marks("p/cat.jpg"), NONE);
    home.put("good.csv", "My decisions\r\n\r\nStatus;Path;Tag\r\nAccepted;p\\cat.jpg;Bella\r\n;;\r\nreject;p/cat.jpg;dog\r\naccept;gone.jpg;x");
    home.fails("import good.csv", 1, "gone.jpg is not in the catalogue");
    assert_eq!(home.marks("p/cat.jpg"), ["Bella accepted", "dog rejected"]);
}

#[test]
fn a_table_that_lacks_a_column_is_told_which() {
    let home = Home::scanned(&["cat"]);
    home.put("suggested.csv", home.ok("suggest --format csv").stdout);
    home.fails("import suggested.csv", 2, "has no column `status`");
    home.put("bare.csv", "p/cat.jpg,Bella,accepted\n");
    home.fails("import bare.csv", 2, "it has no header");
}

#[test]
fn an_import_counts_the_decisions_that_it_reverses_and_its_backup_brings_them_back() {
    let home = Home::scanned(&["cat"]);
    home.all(&["accept p/cat.jpg Hund same", "reject p/cat.jpg Katze"]);
    home.put("old.jsonl", home.ok("export").stdout);
    assert_eq!(home.counts("import old.jsonl"), "decisions 3");
    home.all(&["reject p/cat.jpg Hund", "accept p/cat.jpg Katze"]);
    let said = home.ok("import old.jsonl").stdout;
    assert!(said.contains("Reversed 2 decisions"), "{said}");
    assert_eq!(home.marks("p/cat.jpg"), ["Hund accepted", "Katze rejected", "same accepted"]);
    let backup = said.trim_end().split_once("import` ").unwrap().1;
    assert!(home.command("import").arg(backup).output().unwrap().status.success());
    assert_eq!(home.marks("p/cat.jpg"), ["Hund rejected", "Katze accepted", "same accepted"]);
}

#[test]
fn an_old_removal_does_not_overrule_a_decision() {
    let home = Home::scanned(&["cat"]);
    home.all(&["accept p/cat.jpg Bella", "reject p/cat.jpg dog"]);
    home.put("old.csv", "path,tag,status\np/cat.jpg,Bella,removed\np/cat.jpg,dog,removed\n");
    assert_eq!(home.counts("import old.csv"), "overruled 2");
    assert_eq!(home.marks("p/cat.jpg"), ["Bella accepted", "dog rejected"]);
}
