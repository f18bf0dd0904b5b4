package dev.varve.architecture;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import dev.varve.internal.exec.TaskSerializer;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.type.WildcardType;
import javax.lang.model.util.ElementFilter;
import javax.lang.model.util.Elements;
import javax.lang.model.util.Types;

/**
 * Finds the types that would stop a value from being serialized: in the fields of a serializable
 * class, and in what a serializable lambda captures, is given or returns. It reads the compiler's
 * trees, since class files do not say what a captured list holds.
 *
 * <p>A field that is sure to hold nothing of the kind when it is sent says why beside a {@code
 * SuppressWarnings("serial")}.
 */
final class SerializationCheck extends TreePathScanner<Void, Void> {
  /** Not declared serializable, though the implementations that a task meets are. */
  private static final List<Class<?>> CONTAINERS =
      List.of(Collection.class, Map.class, JsonNode.class);

  private final Trees trees;
  private final Types types;
  private final Elements elements;
  private final Set<String> problems = new TreeSet<>();

  SerializationCheck(JavacTask task) {
    this.trees = Trees.instance(task);
    this.types = task.getTypes();
    this.elements = task.getElements();
  }

  Set<String> problems() {
    return problems;
  }

  @Override
  public Void visitClass(ClassTree tree, Void unused) {
    TypeElement type = (TypeElement) trees.getElement(getCurrentPath());
    if (is(type.asType(), Serializable.class) && !isReplaced(type)) {
      requireFields(type);
      if (isInner(type)) {
        require(((DeclaredType) type.asType()).getEnclosingType(), "captured this");
        requireCaptured();
      }
    }
    return super.visitClass(tree, null);
  }

  @Override
  public Void visitLambdaExpression(LambdaExpressionTree tree, Void unused) {
    if (isSerializableFunction()) {
      requireItemAndResult();
      requireCaptured();
    }
    return super.visitLambdaExpression(tree, null);
  }

  @Override
  public Void visitMemberReference(MemberReferenceTree tree, Void unused) {
    if (isSerializableFunction()) {
      requireItemAndResult();
      TreePath receiver = new TreePath(getCurrentPath(), tree.getQualifierExpression());
      if (!(trees.getElement(receiver) instanceof TypeElement)) {
        require(trees.getTypeMirror(receiver), "captured " + receiver.getLeaf());
      }
    }
    return super.visitMemberReference(tree, null);
  }

  private boolean isSerializableFunction() {
    return is(trees.getTypeMirror(getCurrentPath()), Serializable.class);
  }

  /** The type arguments of a task's interface are its item and its result. */
  private void requireItemAndResult() {
    if (trees.getTypeMirror(getCurrentPath()) instanceof DeclaredType function) {
      function.getTypeArguments().forEach(type -> require(type, "a task's item or result"));
    }
  }

  private void requireFields(TypeElement type) {
    for (Element field : ElementFilter.fieldsIn(type.getEnclosedElements())) {
      if (!isStatic(field)
          && !field.getModifiers().contains(Modifier.TRANSIENT)
          && !isExempt(field)) {
        require(field.asType(), "field " + field);
      }
    }
  }

  /** Checks what the current lambda or inner class uses of the code around it. */
  private void requireCaptured() {
    TreePath outer = getCurrentPath();
    while (!(outer.getLeaf() instanceof ClassTree)) {
      outer = outer.getParentPath();
    }
    TypeMirror self = trees.getElement(outer).asType();
    Set<Element> declared = new HashSet<>();
    new TreePathScanner<Void, Void>() {
      @Override
      public Void visitVariable(VariableTree tree, Void unused) {
        declared.add(trees.getElement(getCurrentPath()));
        return super.visitVariable(tree, null);
      }

      @Override
      public Void visitNewClass(NewClassTree tree, Void unused) {
        if (isInner((TypeElement) trees.getElement(getCurrentPath()).getEnclosingElement())) {
          require(self, "captured this");
        }
        return super.visitNewClass(tree, null);
      }

      @Override
      public Void visitIdentifier(IdentifierTree tree, Void unused) {
        Element used = trees.getElement(getCurrentPath());
        if (used == null || isStatic(used) || declared.contains(used)) {
          return null;
        }
        if (used.getKind() == ElementKind.FIELD || used.getKind() == ElementKind.METHOD) {
          require(self, "captured this");
        } else if (used instanceof VariableElement) {
          require(used.asType(), "captured " + used);
        }
        return null;
      }
    }.scan(getCurrentPath(), null);
  }

  /** A type variable passes, since it is checked where it is given a type. */
  private void require(TypeMirror type, String place) {
    if (type instanceof ArrayType array) {
      require(array.getComponentType(), place);
    } else if (type instanceof WildcardType wildcard && wildcard.getExtendsBound() != null) {
      require(wildcard.getExtendsBound(), place);
    } else if (type instanceof DeclaredType declared) {
      if (!is(type, Serializable.class)
          && CONTAINERS.stream().noneMatch(container -> is(type, container))
          && !isReplaced((TypeElement) declared.asElement())) {
        problems.add("%s, in %s (%s)".formatted(declared.asElement(), place, line()));
      }
      declared.getTypeArguments().forEach(argument -> require(argument, place));
    }
  }

  /** Whether something else is sent in its place, by the serializer or by the class itself. */
  private boolean isReplaced(TypeElement type) {
    return TaskSerializer.REPLACED.stream().anyMatch(replaced -> is(type.asType(), replaced))
        || (is(type.asType(), Serializable.class)
            && ElementFilter.methodsIn(type.getEnclosedElements()).stream()
                .anyMatch(method -> method.getSimpleName().contentEquals("writeReplace")));
  }

  private boolean is(TypeMirror type, Class<?> parent) {
    return types.isSubtype(
        type, types.erasure(elements.getTypeElement(parent.getCanonicalName()).asType()));
  }

  private static boolean isExempt(Element field) {
    SuppressWarnings suppressed = field.getAnnotation(SuppressWarnings.class);
    return suppressed != null && List.of(suppressed.value()).contains("serial");
  }

  private static boolean isInner(TypeElement type) {
    return ((DeclaredType) type.asType()).getEnclosingType().getKind() != TypeKind.NONE;
  }

  private static boolean isStatic(Element element) {
    return element.getModifiers().contains(Modifier.STATIC);
  }

  private String line() {
    CompilationUnitTree unit = getCurrentPath().getCompilationUnit();
    long start = trees.getSourcePositions().getStartPosition(unit, getCurrentPath().getLeaf());
    return Path.of(unit.getSourceFile().getName()).getFileName()
        + ":"
        + unit.getLineMap().getLineNumber(start);
  }
}
