/** The exports of source files, as the compiler declares them. It checks no types, so it takes seconds and needs no build. */
import { join } from 'node:path';
import ts from 'typescript';
import { ROOT } from '../../release/workspace.ts';

export interface Export {
  name: string;
  comment: string;
  declaration: string;
}

/** Longer ones are those of zod's schemas, which nobody reads. */
const MOST_INFERRED_LINES = 40;

function namesOf(statement: ts.Statement): string[] {
  if (ts.isVariableStatement(statement))
    return statement.declarationList.declarations.map(({ name }) => name.getText());
  return 'name' in statement ? [(statement as ts.DeclarationStatement).name?.text ?? ''] : [];
}

function textOf(statement: ts.Statement): string {
  const text = statement
    .getText()
    .replace(/^(export )?(declare )?/, '')
    .replace(/import\("[^"]*"\)\./g, '')
    .replace(/^ +#private;\n/m, '')
    .replace(/^ +/gm, (indent) => ' '.repeat(Math.ceil(indent.length / 2)));
  const lines = text.split('\n');
  const isCut = ts.isVariableStatement(statement) && lines.length > MOST_INFERRED_LINES;
  return isCut ? `${lines[0]} … ${lines.at(-1)}` : text;
}

/** Returns a function that lists the exports of one of `entries`. */
export function readExports(entries: readonly string[]): (entry: string) => Export[] {
  const { config } = ts.readConfigFile(join(ROOT, 'tsconfig.json'), ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, ROOT);
  const emitting = { noEmit: false, noCheck: true, declaration: true, emitDeclarationOnly: true };
  const program = ts.createProgram(entries, { ...options, ...emitting });
  const checker = program.getTypeChecker();

  const emitted = new Map<ts.SourceFile, readonly ts.Statement[]>();
  const declarationsIn = (file: ts.SourceFile): readonly ts.Statement[] => {
    if (file.isDeclarationFile) return file.statements;
    const keep: ts.WriteFileCallback = (name, text) =>
      emitted.set(file, ts.createSourceFile(name, text, ts.ScriptTarget.Latest, true).statements);
    if (!emitted.has(file)) program.emit(file, keep);
    return emitted.get(file) ?? [];
  };

  const exportOf = (exported: ts.Symbol): Export => {
    const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
    const files = new Set(symbol.declarations?.map((declaration) => declaration.getSourceFile()));
    const statements = [...files].flatMap(declarationsIn).filter((one) => namesOf(one).includes(symbol.name));
    if (statements.length === 0) throw new Error(`No declaration of ${exported.name} was found.`);
    const comment = ts.displayPartsToString(symbol.getDocumentationComment(checker));
    return { name: exported.name, comment, declaration: statements.map(textOf).join('\n') };
  };

  return (entry) => {
    const file = program.getSourceFile(entry);
    const module = file && checker.getSymbolAtLocation(file);
    if (!module) throw new Error(`${entry} is not a module.`);
    return checker.getExportsOfModule(module).map(exportOf);
  };
}
