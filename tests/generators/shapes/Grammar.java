import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The rules from which methods are made. A rule is a list of templates, which are Java with these additions:
 *
 * <pre>
 * $rule       one of the rule's templates. A rule of statements stands alone on its line.
 * $(a, b)     one of the choices
 * $block      a few statements of any kind
 * $observe    statements that fold the variables in scope into the checksum
 * $late       the number of a call after the warm-up. The variable n is the number of this call.
 * &#64;int, &#64;=int a variable of that type, or one that may be assigned. A template that finds none is not chosen.
 * #a, #A      a fresh name, the same throughout the template. Other templates may use the variable only if it is #a.
 * #T=text     on a line of its own: expands the text once, and makes #T stand for the result
 * ---         on a line of its own: what follows are members of the class
 * </pre>
 *
 * Every template must compile and terminate wherever it is put. It should throw only late, and never put null in a
 * variable that others may use.
 */
final class Grammar {
    private final Map<String, List<String>> rules = new HashMap<>();

    Grammar() {
        ValueRules.addTo(this);
        ControlRules.addTo(this);
        ObjectRules.addTo(this);
        LoopRules.addTo(this);
        ArrayRules.addTo(this);
        CallRules.addTo(this);
    }

    /** Adds a template for each line. */
    void lines(String rule, String text) {
        rules.computeIfAbsent(rule, name -> new ArrayList<>()).addAll(text.lines().toList());
    }

    /** Adds a template for each run of lines between blank ones. */
    void paragraphs(String rule, String text) {
        rules.computeIfAbsent(rule, name -> new ArrayList<>()).addAll(List.of(text.strip().split("\n\n")));
    }

    boolean has(String rule) {
        return rules.containsKey(rule);
    }

    List<String> templates(String rule) {
        if (!has(rule)) throw new IllegalArgumentException("no rule " + rule);
        return rules.get(rule);
    }
}
