// Parses CSV with quoted fields, groups its rows, and fills in a template with sections and filters for each group.
import java.util.*;
import java.util.function.UnaryOperator;

public final class MailMerge {
    private static final int ROWS = 20_000;
    private static final String TEMPLATE = """
            <h1>Dear {customer|upper},</h1>
            <table>{#lines}<tr><td>{item|escape}</td><td>{count|pad}</td><td>{cents|money|pad}</td>{#note}<td>{note|trim|escape}</td>{/}</tr>
            {/}</table>
            <p>{customer|escape} owes {total|money}.</p>
            """;
    private static final Map<String, UnaryOperator<String>> FILTERS = Map.of(
            "upper", text -> text.toUpperCase(Locale.ROOT),
            "trim", String::strip,
            "pad", text -> " ".repeat(Math.max(0, 8 - text.length())).concat(text),
            "escape", text -> text.replace("&", "&amp;").replace("<", "&lt;").replace("\"", "&quot;"),
            "money", MailMerge::money);

    static String money(String cents) {
        long amount = Long.parseLong(cents);
        return "$" + amount / 100 + (amount % 100 < 10 ? ".0" : ".") + amount % 100;
    }

    interface Part {
        void render(Map<?, ?> values, StringBuilder out);
    }

    record Literal(String text) implements Part {
        public void render(Map<?, ?> values, StringBuilder out) { out.append(text); }
    }

    record Field(String name, List<UnaryOperator<String>> filters) implements Part {
        public void render(Map<?, ?> values, StringBuilder out) {
            String text = String.valueOf(values.get(name));
            for (UnaryOperator<String> filter : filters) {
                text = filter.apply(text);
            }
            out.append(text);
        }
    }

    /** Repeated for each element of a list, or shown once for a string that is not empty. */
    record Section(String name, List<Part> parts) implements Part {
        public void render(Map<?, ?> values, StringBuilder out) {
            Object value = values.get(name);
            if (value instanceof List<?> rows) {
                for (Object row : rows) {
                    renderAll(parts, (Map<?, ?>) row, out);
                }
            } else if (value instanceof String text && !text.isEmpty()) {
                renderAll(parts, values, out);
            }
        }
    }

    static void renderAll(List<Part> parts, Map<?, ?> values, StringBuilder out) {
        for (Part part : parts) {
            part.render(values, out);
        }
    }

    /** The pieces are literals and tags by turns. */
    static List<Part> parseTemplate(Iterator<String> pieces) {
        List<Part> parts = new ArrayList<>();
        while (true) {
            parts.add(new Literal(pieces.next()));
            String tag = pieces.hasNext() ? pieces.next() : "/";
            if (tag.equals("/")) {
                return parts;
            }
            if (tag.startsWith("#")) {
                parts.add(new Section(tag.substring(1), parseTemplate(pieces)));
            } else {
                String[] words = tag.split("\\|");
                parts.add(new Field(words[0], Arrays.stream(words).skip(1).map(FILTERS::get).toList()));
            }
        }
    }

    static List<List<String>> parseCsv(String text) {
        List<List<String>> rows = new ArrayList<>();
        List<String> row = new ArrayList<>();
        StringBuilder field = new StringBuilder();
        boolean isQuoted = false;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '"' && isQuoted && text.startsWith("\"", i + 1)) {
                field.append(c);
                i++;
            } else if (c == '"') {
                isQuoted = !isQuoted;
            } else if (isQuoted || c != ',' && c != '\n') {
                field.append(c);
            } else {
                row.add(field.toString());
                field.setLength(0);
                if (c == '\n') {
                    rows.add(row);
                    row = new ArrayList<>();
                }
            }
        }
        return rows;
    }

    static long merge(String csv, List<Part> template) {
        List<List<String>> rows = parseCsv(csv);
        List<String> header = rows.get(0);
        Map<String, List<Map<String, String>>> byCustomer = new LinkedHashMap<>();
        for (List<String> row : rows.subList(1, rows.size())) {
            Map<String, String> line = new HashMap<>();
            for (int i = 0; i < header.size(); i++) {
                line.put(header.get(i), row.get(i));
            }
            byCustomer.computeIfAbsent(line.get("customer"), name -> new ArrayList<>()).add(line);
        }
        long checksum = 0;
        for (var entry : byCustomer.entrySet()) {
            long total = 0;
            for (Map<String, String> line : entry.getValue()) {
                total += Integer.parseInt(line.get("count")) * Long.parseLong(line.get("cents"));
            }
            StringBuilder letter = new StringBuilder();
            renderAll(template, Map.of("customer", entry.getKey(), "lines", entry.getValue(), "total", total), letter);
            checksum = Harness.mix(checksum, letter.toString().hashCode());
        }
        return checksum;
    }

    static String makeCsv(Harness.Rng rng) {
        String[] items = {"bolt", "\"nuts, assorted\"", "\"3\"\" nail\"", "hook & eye", "washer <M6>", "spring"};
        String[] notes = {"", "", "", " urgent ", "\"leave at the door,\nor next door\""};
        StringBuilder csv = new StringBuilder("customer,item,count,cents,note\n");
        for (int i = 0; i < ROWS; i++) {
            csv.append("Firm ").append(Integer.toString(rng.nextInt(ROWS / 8), 36)).append(" & Co,");
            csv.append(items[rng.nextInt(items.length)]).append(',').append(1 + rng.nextInt(500)).append(',');
            csv.append(rng.nextInt(20_000)).append(',').append(notes[rng.nextInt(notes.length)]).append('\n');
        }
        return csv.toString();
    }

    public static void main(String[] args) {
        String csv = makeCsv(new Harness.Rng(Harness.seed(args)));
        List<Part> template = parseTemplate(List.of(TEMPLATE.split("[{}]")).iterator());
        Harness.run(args, () -> merge(csv, template));
    }
}
