import type { ToolFamily } from '../define.js';
import { diagnostics } from './diagnostics.js';
import { findDefinition } from './find-definition.js';
import { findReferences } from './find-references.js';
import { findSymbol } from './find-symbol.js';
import { renameSymbol } from './rename-symbol.js';
import { repoMap } from './repo-map.js';

export const codeFamily: ToolFamily = {
  name: 'code',
  tools: [diagnostics, findSymbol, findDefinition, findReferences, renameSymbol, repoMap],
};
