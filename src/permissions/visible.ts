/** Spells out what a dialog would not show, so that the user reads what will really run. */
export function visible(text: string): string {
  return text
    .replaceAll('\r\n', '\\r\n')
    .replace(
      /(?![\n\t])[\p{C}\p{Zl}\p{Zp}]/gu,
      (character) => `\\u{${character.codePointAt(0)!.toString(16)}}`,
    )
    .replace(
      /\s{40,}|(\n[ \t]*){4,}/g,
      (blank) => ` ⟨${blank.length} × ␣⟩${blank.includes('\n') ? '\n' : ' '}`,
    );
}
