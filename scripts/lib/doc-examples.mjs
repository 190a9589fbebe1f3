import { readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import ts from 'typescript';

/**
 * Type-checks each `ts` block of the docs as a module beside its page, or at the path that a first line such as
 * `// src/tools/x/y.ts` gives it. `tiller` is the extension API's types.
 */
export async function compileDocExamples() {
  const examples = await findExamples();
  const { config } = ts.readConfigFile('tsconfig.json', ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, path.resolve('.'));
  options.paths = { tiller: [path.resolve('tiller.d.ts')] };
  options.moduleDetection = ts.ModuleDetectionKind.Force;

  const host = ts.createCompilerHost(options);
  const { readFile: readReal, fileExists } = host;
  host.readFile = (file) => examples.get(path.resolve(file))?.code ?? readReal(file);
  host.fileExists = (file) => examples.has(path.resolve(file)) || fileExists(file);
  host.directoryExists = undefined;
  const program = ts.createProgram([...examples.keys()], options, host);

  const errors = [...examples].flatMap(([file, { page, line }]) => {
    const source = program.getSourceFile(file);
    return [...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)].map(
      (error) => {
        const offset = source.getLineAndCharacterOfPosition(error.start).line;
        return `${page}:${line + offset}: ${ts.flattenDiagnosticMessageText(error.messageText, '\n')}`;
      },
    );
  });
  for (const error of errors) console.error(error);
  if (errors.length > 0) throw new Error('An example in the docs does not compile.');
  console.log(`${examples.size} examples compile.`);
}

async function findExamples() {
  const pages = [...(await readdir('.')), ...(await readdir('docs')).map((name) => `docs/${name}`)];
  const examples = new Map();
  for (const page of pages.filter((name) => name.endsWith('.md'))) {
    const text = await readFile(page, 'utf8');
    for (const { 1: code, index } of text.matchAll(/^```ts\r?\n(.*?)^```/gms)) {
      const line = text.slice(0, index).split('\n').length + 1;
      const file = /^\/\/ (\S+\.ts)\s/.exec(code)?.[1] ?? `${page}.${line}.ts`;
      examples.set(path.resolve(file), { page, line, code });
    }
  }
  return examples;
}
