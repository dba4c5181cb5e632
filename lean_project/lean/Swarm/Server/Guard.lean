import Swarm.Server.Goal

/-!
The allow-list for candidates. Elaborating a proof can run programs (`run_tac`, `by_elab`, `eval%`, `unsafe`), so a
candidate may use only the keywords below, notations, and syntax that the user's own library declares.
-/

namespace Swarm.Guard
open Lean

private def words (text : String) : List String :=
  (text.split Char.isWhitespace).toList.map (·.copy) |>.filter (!·.isEmpty)

private def termWords := words "
  Prop Sort Type at break by calc catch continue do else exists finally for forall from fun have haveI if in let letI
  let_fun match matches motive mut nat_lit nofun nomatch return show sorry suffices then this try unless with bif
  generalizing inferInstanceAs default_or_ofNonempty mod_cast rec termination_by decreasing_by structural"

private def coreWords := words "
  ac_nf ac_nf0 ac_rfl admit all_goals and_intros any_goals apply apply_assumption apply_ext_theorem apply_mod_cast
  apply_rfl apply_rules arg args assumption assumption_mod_cast by_cases bv_omega case case' cases cbv change classical
  clean_wf clear clear_value config congr constructor contradiction conv conv' conv_lhs conv_rhs decide decide_cbv
  decreasing_tactic decreasing_trivial delta disch discharger done dsimp dsimp! enter eq_refl equals erw exact exact?
  exact_mod_cast exfalso expose_names ext ext1 extract_lets fail fail_if_success false_or_by_contra first focus
  fun_cases fun_induction funext generalize get_elem_tactic grind grind_linarith grind_order grobner induction
  infer_instance injection injections intro intros iterate left let_to_have lhs lia lift_lets cutsat next norm_cast
  obtain occs omega only open pattern push_cast rcases reduce refine refine' rename rename_i repeat repeat' repeat1'
  replace revert rewrite rfl rfl' rhs right rintro rotate_left rotate_right rw rw_mod_cast rwa set_option simp simp!
  simp_all simp_all! simp_match simp_wf simpa simpa! skip solve solve_by_elim specialize split subst subst_eqs
  subst_vars symm symm_saturate tactic trivial unfold unhygienic using using! whnf with_reducible
  with_reducible_and_instances with_unfolding_all zeta usr gen eager lax funCC norm inj mvcgen invariants mleave mintro
  mspec"

private def libraryWords := words "
  abel abel_nf absurd add aesop all apply_fun bound by_cases! by_contra by_contra! cancel_denoms casesm cases' choose
  choose! compute_degree compute_degree! congr! congrm continuity contrapose contrapose! convert convert_to destruct
  erase exacts existsi field field_simp filter_upwards fin_cases finiteness forward fun_prop gcongr group grw
  induction' infer_param inhabit interval_cases itauto lift linarith linear_combination measurability mod_cases module
  mono nlinarith noncomm_ring nontriviality norm_num norm_num1 nth_rewrite nth_rw on_goal order peel pick_goal
  positivity push push_neg qify reduce_mod_char rel rify ring ring1 ring_nf ring_nf! safe set simp_rw split_ifs
  split_ands swap symm tauto tfae_finish tfae_have to trans transitivity use use! wlog zify"

private def allowedWords : Std.HashSet String := .ofList (termWords ++ coreWords ++ libraryWords)

private def allowedOptions : List Name := [`maxRecDepth, `exponentiation.threshold, `synthInstance.maxSize, `linter.unusedSimpArgs]

/-- These would bring in an axiom, or compile and run the goal. -/
private def refusedNames : List Name := [``sorryAx, `native, `Lean.ofReduceBool, `Lean.ofReduceNat, `Lean.reduceBool]

/-- A notation such as `[MOD n]` only abbreviates a term. -/
private def isNotation (kind : Name) : Bool :=
  match kind with
  | .str _ last => last.startsWith "term" && !last.any (fun c => c == '%' || c == '#' || c == '!') && !last.startsWith "termInclude"
  | _ => false

/-- Why the syntax is refused, if it is. -/
partial def objection (env : Environment) (keywords : List String) (stx : Syntax) (parent : Name := .anonymous) : Option String :=
  match stx with
  | .atom _ value =>
    let word := String.ofList (value.toList.filter fun c => !c.isWhitespace)
    let isTrusted := isNotation parent || (env.contains parent && isOwn env parent)
    if !word.any Char.isAlpha || allowedWords.contains word || keywords.contains word || isTrusted then none
    else s!"`{word}` is not allowed in a proof"
  | .ident _ _ name _ => if refusedNames.contains name then s!"`{name}` is not allowed in a proof" else none
  | .node _ kind parts =>
    if [strLitKind, charLitKind, numLitKind, scientificLitKind, nameLitKind, interpolatedStrLitKind].contains kind then none
    -- One on a `let rec` or a `where` function could register it as a parser or an elaborator.
    else if kind == ``Parser.Term.attributes then "attributes are not allowed in a proof"
    else if stx[0].getAtomVal == "set_option" && !allowedOptions.contains stx[1].getId then
      s!"a proof may set only the options {allowedOptions}"
    else
      let isList := kind == nullKind || kind == groupKind || kind.getRoot == `token
      parts.findSome? (objection env keywords · (if isList then parent else kind))
  | .missing => none

/-- Parses all of `text` as a candidate, which may use the `keywords` too. -/
def parse (env : Environment) (options : Options) (parser : Parser.ParserFn) (text : String) (keywords : List String := []) :
    Except String Syntax := do
  let input := Parser.mkInputContext text "proof"
  let state := (Parser.andthenFn Parser.whitespace parser).run input { env, options } (Parser.getTokenTable env) (Parser.mkParserState text)
  if state.hasError || !state.allErrors.isEmpty then throw (state.toErrorMsg input)
  unless input.atEnd state.pos do throw ((state.mkError "end of input").toErrorMsg input)
  let stx := state.stxStack.back
  if let some reason := objection env keywords stx then throw reason
  return stx

end Swarm.Guard
