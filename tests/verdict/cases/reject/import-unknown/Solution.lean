-- Rejected with: the solution's header has an error
import Nowhere
theorem fine : True := trivial
