"""What is tagged: banks, their trees and questions, current tags, and the files they come from and go to."""
