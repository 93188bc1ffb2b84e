import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes one class by expanding the templates of the {@link Grammar}, and keeps track of the variables in scope. */
final class Expander {
    private static final Grammar GRAMMAR = new Grammar();
    private static final List<String> FAMILIES = List.of("control", "object", "object", "lock", "loop", "range", "vector", "copy", "call", "type");
    /** Together these bound the size of a method, and the time that a call takes. */
    private static final int MOST_COMPOUND_STATEMENTS = 6, DEEPEST_LOOP = 2, DEEPEST_EXPRESSION = 3;

    private static final Pattern NAME = Pattern.compile("#([A-Za-z])");
    private static final Pattern BINDING = Pattern.compile("#([A-Za-z])=(.*)");
    private static final Pattern STATEMENT = Pattern.compile("\\$([a-zA-Z]+)");
    private static final Pattern VARIABLE = Pattern.compile("@(=?)([A-Za-z]+(?:\\[])?)");
    private static final Pattern DECLARATION = Pattern.compile("([A-Za-z]+(?:\\[])?) (v\\d+)(?: =|[,)])");

    private record Variable(String type, String name, boolean isAssignable) {}

    private record Scope(List<Variable> variables, boolean isLoop) {}

    private final Random random;
    private final StringBuilder members = new StringBuilder();
    private StringBuilder out;
    private List<Scope> scopes = new ArrayList<>();
    /** The loops around the call of the member that is being written. */
    private int callersLoops;
    private int names;
    private int compoundsLeft;
    /** The family that half of this method's compound statements come from. */
    private String theme;

    Expander(Random random) {
        this.random = random;
    }

    String writeClass(String name, int methods) {
        out = new StringBuilder("import java.util.*;\nimport java.util.function.*;\n\n");
        emit("public class " + name + " extends World implements Shapes.Methods {");
        emit("public long call(int method, int n, int x, long y, double z) {");
        emit("switch (method) {");
        for (int method = 0; method < methods; method++) emit("case " + method + ": return m" + method + "(n, x, y, z);");
        emit("default: throw new AssertionError();");
        emit("}");
        emit("}");
        for (int method = 0; method < methods; method++) {
            theme = pick(FAMILIES);
            compoundsLeft = 1 + random.nextInt(MOST_COMPOUND_STATEMENTS);
            out.append('\n');
            statements(pick(GRAMMAR.templates("method")).replace("NAME", "m" + method));
            out.append(members);
            members.setLength(0);
        }
        emit("}");
        return out.toString();
    }

    private void statements(String template) {
        Map<String, String> bindings = new HashMap<>();
        String[] parts = template.split("\n---\n");
        lines(parts[0], bindings);
        if (parts.length > 1) member(parts[1], bindings);
    }

    private void member(String text, Map<String, String> bindings) {
        StringBuilder callersText = out;
        List<Scope> callersScopes = scopes;
        int outerLoops = callersLoops;
        callersLoops = loopDepth();
        out = new StringBuilder();
        scopes = new ArrayList<>(scopes.subList(0, 1));
        lines(text, bindings);
        members.append(out);
        out = callersText;
        scopes = callersScopes;
        callersLoops = outerLoops;
    }

    private void lines(String text, Map<String, String> bindings) {
        for (String indented : text.split("\n")) {
            String line = indented.strip();
            Matcher binding = BINDING.matcher(line);
            if (binding.matches()) {
                bindings.put(binding.group(1), expand(substitute(binding.group(2), bindings), 0));
            } else if (line.equals("$block")) {
                block();
            } else if (line.equals("$observe")) {
                observe();
            } else if (STATEMENT.matcher(line).matches()) {
                statements(choose(line.substring(1)));
            } else {
                emit(expand(substitute(line, bindings), 0));
            }
        }
    }

    private void block() {
        for (int count = 1 + random.nextInt(2); count > 0; count--) {
            if (compoundsLeft > 0 && loopDepth() < DEEPEST_LOOP && random.nextInt(3) > 0) {
                compoundsLeft--;
                statements(choose(random.nextBoolean() ? theme : pick(FAMILIES)));
            } else {
                statements(choose("simple"));
            }
        }
    }

    /** Some objects are left out, so that they die early. */
    private void observe() {
        for (Scope scope : scopes) {
            for (Variable variable : scope.variables) {
                switch (variable.type) {
                    case "int", "long", "float", "double", "Integer", "Long" -> emit("mix(" + variable.name + ");");
                    case "Cell" -> {
                        if (random.nextInt(4) > 0) emit("mixFields(" + variable.name + ");");
                    }
                    default -> {}
                }
            }
        }
    }

    private String substitute(String line, Map<String, String> bindings) {
        return NAME.matcher(line).replaceAll(match -> {
            String letter = match.group(1);
            if (!bindings.containsKey(letter)) bindings.put(letter, (Character.isLowerCase(letter.charAt(0)) ? "v" : "t") + names++);
            return Matcher.quoteReplacement(bindings.get(letter));
        });
    }

    private String expand(String text, int depth) {
        StringBuilder result = new StringBuilder();
        int at = 0;
        while (at < text.length()) {
            if (text.startsWith("$(", at)) {
                List<String> choices = new ArrayList<>();
                at = readChoices(text, at + 2, choices);
                result.append(expand(pick(choices), depth));
            } else if (text.charAt(at) == '$') {
                Matcher rule = matchAt(STATEMENT, text, at);
                result.append(expandRule(rule.group(1), depth));
                at = rule.end();
            } else if (text.charAt(at) == '@') {
                Matcher variable = matchAt(VARIABLE, text, at);
                result.append(pickRecent(candidates(variable)));
                at = variable.end();
            } else {
                result.append(text.charAt(at++));
            }
        }
        return result.toString();
    }

    /** A recursive rule `x` has a rule `xLeaf`, which ends the recursion. */
    private String expandRule(String rule, int depth) {
        if (rule.equals("late")) return Integer.toString(World.FIRST_LATE_CALL + random.nextInt(World.CALLS - World.FIRST_LATE_CALL - 20));
        boolean isLeaf = GRAMMAR.has(rule + "Leaf") && random.nextInt(DEEPEST_EXPRESSION + 1) <= depth;
        return expand(choose(isLeaf ? rule + "Leaf" : rule), depth + 1);
    }

    private static Matcher matchAt(Pattern pattern, String text, int at) {
        Matcher matcher = pattern.matcher(text).region(at, text.length());
        if (!matcher.lookingAt()) throw new IllegalArgumentException("bad template: " + text);
        return matcher;
    }

    /** Returns the position after the closing parenthesis. */
    private static int readChoices(String text, int start, List<String> choices) {
        int nesting = 0;
        for (int at = start; ; at++) {
            char c = text.charAt(at);
            if (nesting == 0 && (c == ',' || c == ')')) {
                choices.add(text.substring(start, at).strip());
                start = at + 1;
                if (c == ')') return start;
            } else if (c == '(' || c == '{') {
                nesting++;
            } else if (c == ')' || c == '}') {
                nesting--;
            }
        }
    }

    private String choose(String rule) {
        while (true) {
            String template = pick(GRAMMAR.templates(rule));
            if (hasItsVariables(template)) return template;
        }
    }

    private boolean hasItsVariables(String template) {
        Matcher variable = VARIABLE.matcher(template);
        while (variable.find()) {
            if (candidates(variable).isEmpty()) return false;
        }
        return true;
    }

    private List<String> candidates(Matcher wanted) {
        boolean mustBeAssignable = !wanted.group(1).isEmpty();
        String type = wanted.group(2);
        List<String> found = new ArrayList<>();
        for (Scope scope : scopes) {
            for (Variable variable : scope.variables) {
                if (variable.type.equals(type) && (variable.isAssignable || !mustBeAssignable)) found.add(variable.name);
            }
        }
        return found;
    }

    /** A line that ends with a brace opens a scope, which takes the variables that the line declares. */
    private void emit(String line) {
        if (line.startsWith("}")) scopes.remove(scopes.size() - 1);
        out.append("    ".repeat(scopes.size())).append(line).append('\n');
        boolean isLoop = line.contains("for (") || line.startsWith("while (") || line.startsWith("do {");
        if (line.endsWith("{")) scopes.add(new Scope(new ArrayList<>(), isLoop));
        Matcher declaration = DECLARATION.matcher(line);
        while (declaration.find()) {
            scopes.get(scopes.size() - 1).variables.add(new Variable(declaration.group(1), declaration.group(2), !isLoop));
        }
    }

    private int loopDepth() {
        int depth = callersLoops;
        for (Scope scope : scopes) {
            if (scope.isLoop) depth++;
        }
        return depth;
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Favours the later variables, so that a block works on what the template around it declared. */
    private String pickRecent(List<String> names) {
        return names.get(Math.max(random.nextInt(names.size()), random.nextInt(names.size())));
    }
}
