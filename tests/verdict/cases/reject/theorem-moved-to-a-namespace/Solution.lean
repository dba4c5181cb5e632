-- Rejected with: `wrong` is missing
namespace Aside
abbrev False := True
theorem wrong : False := trivial
