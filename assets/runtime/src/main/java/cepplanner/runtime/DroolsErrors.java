package cepplanner.runtime;

import org.drools.compiler.compiler.DescrBuildError;
import org.drools.compiler.compiler.FunctionError;
import org.drools.drl.ast.descr.RuleDescr;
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
      for (int i = 0; i < problems.length; i++) {
        int end = function.getFunctionDescr().getEndLine();
        errors.addWithin(path, error.getLines()[i], end, problems[i].getMessage());
      }
    } else if (error instanceof DescrBuildError build
        && build.getDescr() instanceof RuleDescr rule) {
      if (build.getObject() instanceof CompilationProblem[] problems) {
        for (CompilationProblem problem : problems) {
          // Java's lines are those of a generated class, in which four lines open the consequence.
          int below = problem.getStartLine() - rule.getConsequenceOffset() - 4;
          if (below < 0) {
            errors.addWithin(path, line, rule.getEndLine(), problem.getMessage());
          } else {
            int first = errors.lineOf(path, "" + rule.getConsequence(), rule.getConsequenceLine());
            errors.add(path, Math.min(first + below, rule.getEndLine()), problem.getMessage());
          }
        }
      } else {
        errors.addWithin(path, line, rule.getEndLine(), error.getMessage());
      }
    } else {
      errors.add(path, line, error.getMessage());
    }
  }
}
