package cepplanner.runtime.drools;

import org.drools.compiler.compiler.DescrBuildError;
import org.drools.compiler.compiler.FunctionError;
import org.drools.drl.ast.descr.BaseDescr;
import org.drools.drl.ast.descr.FunctionDescr;
import org.drools.drl.ast.descr.RuleDescr;
import org.drools.drl.parser.ParserError;
import org.kie.internal.builder.KnowledgeBuilderError;
import org.kie.internal.jci.CompilationProblem;

/** Reads the place and the cause out of each kind of error that Drools' compiler has. */
final class DroolsErrors {
  private DroolsErrors() {}

  static void report(KnowledgeBuilderError error, CompileErrors errors) {
    String path = error.getResource() == null ? null : error.getResource().getSourcePath();
    int line = error.getLines().length == 0 ? 0 : error.getLines()[0];
    if (error instanceof FunctionError function
        && function.getObject() instanceof CompilationProblem[] problems) {
      for (CompilationProblem problem : problems) {
        ofFunction(path, function.getFunctionDescr(), problem, errors);
      }
    } else if (error instanceof DescrBuildError build && ruleOf(build) != null) {
      RuleDescr rule = ruleOf(build);
      if (build.getObject() instanceof CompilationProblem[] problems) {
        for (CompilationProblem problem : problems) {
          ofJava(path, rule, problem, errors);
        }
      } else {
        errors.addFrom(path, Math.max(line, rule.getLine()), rule.getName(), error.getMessage());
      }
    } else if (error instanceof ParserError) {
      errors.add(path, line, null, error.getMessage());
    } else {
      errors.addFrom(path, line, null, error.getMessage());
    }
  }

  private static RuleDescr ruleOf(DescrBuildError error) {
    BaseDescr descr = error.getDescr() instanceof RuleDescr own ? own : error.getParentDescr();
    return descr instanceof RuleDescr rule ? rule : null;
  }

  /** Java's lines are those of a generated class, in which the body follows a one-line head. */
  private static void ofFunction(
      String path, FunctionDescr function, CompilationProblem problem, CompileErrors errors) {
    int below = problem.getStartLine() - function.getOffset() - 1;
    if (below < 0) {
      errors.addFrom(path, function.getLine(), null, problem.getMessage());
    } else {
      int first = errors.lineOf(path, function.getText(), function.getLine());
      errors.add(path, Math.min(first + below, function.getEndLine()), null, problem.getMessage());
    }
  }

  /**
   * In a rule's class, four lines open the consequence. Drools notes only where the last one is.
   */
  private static void ofJava(
      String path, RuleDescr rule, CompilationProblem problem, CompileErrors errors) {
    int below = problem.getStartLine() - rule.getConsequenceOffset() - 4;
    if (below < 0 || !rule.getNamedConsequences().isEmpty()) {
      boolean ofEval = problem.getMessage().endsWith(" to Boolean");
      int first = ofEval ? errors.lineOf(path, "eval", rule.getLine()) : rule.getLine();
      errors.addFrom(path, first, rule.getName(), problem.getMessage());
    } else {
      int first = errors.lineOf(path, "" + rule.getConsequence(), rule.getConsequenceLine());
      int line = Math.min(first + below, rule.getEndLine());
      errors.add(path, line, rule.getName(), problem.getMessage());
    }
  }
}
