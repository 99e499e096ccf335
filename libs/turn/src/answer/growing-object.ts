/** The text of a JSON object as it arrives in pieces. */
export class GrowingObject {
  text = '';
  private depth = 0;
  private opened = false;
  private inString = false;
  private escaped = false;

  /** Whether its last brace has been closed. */
  get isWhole(): boolean {
    return this.opened && this.depth === 0;
  }

  add(piece: string): this {
    this.text += piece;
    for (const character of piece) {
      if (this.escaped) this.escaped = false;
      else if (character === '"') this.inString = !this.inString;
      else if (this.inString) this.escaped = character === '\\';
      else if (character === '{') this.depth++;
      else if (character === '}') this.depth--;
      this.opened ||= this.depth > 0;
    }
    return this;
  }
}
