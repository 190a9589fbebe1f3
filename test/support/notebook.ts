export function codeCell(source: string, outputs: object[] = [], id = source.replace(/\W/g, '')): object {
  const lines = source.match(/[^\n]*\n|[^\n]+/g);
  return {
    cell_type: 'code',
    execution_count: outputs.length > 0 ? 1 : null,
    id,
    metadata: { tags: ['kept'] },
    outputs,
    source: lines,
  };
}

/** As Jupyter writes it. */
export function notebookText(cells: object[], indent: string | number = 1): string {
  const metadata = { language_info: { name: 'python' } };
  return `${JSON.stringify({ cells, metadata, nbformat: 4, nbformat_minor: 5 }, undefined, indent)}\n`;
}
